package faults

import (
	"bufio"
	"context"
	"io"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// word matches the tokens of a subject that say what kind of message it is.
var word = regexp.MustCompile(`^([a-z]+|[$_][A-Z]+|ACK|MSG|INFO|PING)$`)

// InProcessConn connects the process to the broker, by way of its faults.
func (p *process) InProcessConn() (net.Conn, error) {
	if err := p.dead.Err(); err != nil {
		return nil, err
	}
	broker := p.broker.Load()
	server, err := broker.InProcessConn()
	if err != nil {
		return nil, err
	}
	client, near := net.Pipe()
	open, hangUp := context.WithCancel(p.dead)
	context.AfterFunc(broker.up, hangUp)
	context.AfterFunc(open, func() { _, _ = server.Close(), near.Close() })
	go func() { p.pass(open, "sent", server, near); hangUp() }()
	go func() { p.pass(open, "got", near, server); hangUp() }()
	return client, nil
}

// pass copies the NATS protocol one way, and harms whole messages. Like a socket, it never keeps the sender waiting.
func (p *process) pass(open context.Context, way string, to io.Writer, from io.Reader) {
	frames := make(chan []byte, 1<<12)
	go func() {
		for {
			select {
			case frame := <-frames:
				if isMessage(frame) {
					p.thaw()
				}
				_, _ = to.Write(frame)
			case <-open.Done():
				return
			}
		}
	}()
	for reader := bufio.NewReader(from); ; {
		frame, err := reader.ReadBytes('\n')
		if err != nil || open.Err() != nil {
			return
		}
		if !isMessage(frame) {
			frames <- frame
			continue
		}
		fields := strings.Fields(string(frame))
		size, _ := strconv.Atoi(fields[len(fields)-1])
		frame = append(frame, make([]byte, size+2)...)
		if _, err := io.ReadFull(reader, frame[len(frame)-size-2:]); err != nil {
			return
		}
		kind := slices.DeleteFunc(strings.Split(fields[1], "."), func(s string) bool { return !word.MatchString(s) })
		switch fault, random := p.draw(way+" "+strings.Join(kind, "."), dropped, delayed, duplicated); fault {
		case dropped:
		case duplicated:
			frames <- frame
			fallthrough
		case delayed: // by up to twice the time that counts as lost, and most often by little
			time.AfterFunc(10*time.Second>>random.IntN(8), func() { frames <- frame })
		default:
			frames <- frame
		}
	}
}

var isMessage = regexp.MustCompile(`^H?(PUB|MSG) `).Match
