package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// staleClaim is the age at which a claim is taken to belong to a dead process. Removing a live one is safe too.
const staleClaim = 10 * time.Second

// errContended means that another writer has a claim on the name, or has removed ours.
var errContended = errors.New("contended")

func (f folder) Create(ctx context.Context, name string, data []byte) error {
	return taken(f, name, f.Swap(ctx, name, nil, data))
}

// taken turns the error of a Swap that expected no object into Create's.
func taken(s Store, name string, err error) error {
	if errors.Is(err, ErrChanged) {
		return failure(s, "create", name, fs.ErrExist)
	}
	return err
}

func (f folder) Swap(ctx context.Context, name string, old, data []byte) error {
	if err := cmp.Or(checkName(name), ctx.Err()); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		err := trySwap(f.path(name), old, data)
		if !errors.Is(err, errContended) {
			return failure(f, "write", name, err)
		}
		if err := sleep(ctx, rand.N(time.Duration(min(attempt, 100))*time.Millisecond)); err != nil {
			return err
		}
	}
}

// trySwap needs neither file locks nor hard links, which network and removable drives may lack.
// A writer's claim is its new file, in a folder named after the target, and it goes ahead only if its claim is alone there.
// It commits by renaming that claim, so a stalled writer whose claim was removed cannot commit.
func trySwap(target string, old, data []byte) error {
	claims := filepath.Join(filepath.Dir(target), tempPrefix+"claims-"+filepath.Base(target))
	claim, err := createTemp(claims)
	if err != nil {
		return err
	}
	defer func() {
		_ = os.Remove(claim.Name())
		_ = syscall.Rmdir(claims)
	}()
	_, err = claim.Write(data)
	if err = cmp.Or(err, claim.Close()); err != nil {
		return err
	}
	err = checkAlone(claim.Name())
	if err == nil {
		err = checkHolds(target, old)
	}
	if err == nil {
		err = whileBusy(func() error { return os.Rename(claim.Name(), target) })
	}
	if absent(err) {
		return errContended
	}
	return err
}

// checkAlone returns errContended if there are other claims beside this one, and removes those that are stale.
func checkAlone(claim string) error {
	own, err := os.Stat(claim)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(filepath.Dir(claim))
	if err != nil {
		return err
	}
	var contended error
	for _, entry := range entries {
		if entry.Name() == own.Name() {
			continue
		}
		contended = errContended
		// Both times are by the file system's clock, which may not be this machine's.
		info, err := entry.Info()
		if err != nil || own.ModTime().Sub(info.ModTime()).Abs() < staleClaim {
			continue
		}
		err = whileBusy(func() error { return os.Remove(filepath.Join(filepath.Dir(claim), entry.Name())) })
		if err != nil && !absent(err) {
			return err
		}
	}
	return contended
}

// checkHolds returns ErrChanged unless the file holds old, or old is nil and nothing has the name.
func checkHolds(target string, old []byte) error {
	if old == nil {
		_, err := os.Lstat(target)
		if absent(err) {
			return nil
		}
		return cmp.Or(err, ErrChanged)
	}
	var held []byte
	err := whileBusy(func() (err error) {
		held, err = readRange(target, 0, int64(len(old))+1)
		return err
	})
	if absent(err) || err == nil && !bytes.Equal(held, old) {
		return ErrChanged
	}
	return err
}
