"""Run one job over a nats-server and worker processes on this machine, and print each stage's costs as JSON.

The store is a folder. Memory is resident, sampled from /proc, so this needs Linux. Disk is the growth of
the file system that holds the folder, which counts the workers' nameless cache files too.
"""

import argparse
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import machine

SAMPLE_SECONDS = 0.25


def free_port() -> int:
    with socket.socket() as s:
        s.bind(("127.0.0.1", 0))
        return int(s.getsockname()[1])


def resident(process: "subprocess.Popen[Any]") -> int:
    with suppress(OSError):
        return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return 0


def cpu_seconds(process: "subprocess.Popen[Any]") -> float:
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


class Watch(threading.Thread):
    """Keeps the peaks of memory and disk since they were last taken."""

    def __init__(self, folder: Path, coordinator: "subprocess.Popen[Any]", others: list[Any]) -> None:
        super().__init__(daemon=True)
        self.folder, self.coordinator, self.others = folder, coordinator, others
        self.used_before = shutil.disk_usage(folder).used
        self.peaks: dict[str, int] = {}

    def run(self) -> None:
        while True:
            own, peaks = resident(self.coordinator), self.peaks
            for name, size in [
                ("coordinator_gb", own),
                ("all_gb", own + sum(map(resident, self.others))),
                ("disk_gb", shutil.disk_usage(self.folder).used - self.used_before),
            ]:
                peaks[name] = max(peaks.get(name, 0), size)
            time.sleep(SAMPLE_SECONDS)

    def take(self) -> dict[str, float]:
        peaks, self.peaks = self.peaks, {}
        return {name: round(size / 1e9, 2) for name, size in peaks.items()}


def published_bytes(monitor: int) -> int:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{monitor}/varz") as reply:
        return int(json.load(reply)["in_bytes"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sneq", help="the binary")
    parser.add_argument("input")
    parser.add_argument("folder", type=Path, help="gets the store, the map, the report and the workers' log")
    parser.add_argument("--workers", type=int, default=2, help="each has one thread")
    parser.add_argument("--memory", default="6GB", help="of each worker")
    parser.add_argument("--kill-after", type=float, help="kill a worker this many seconds into the descent")
    args, embed_flags = parser.parse_known_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    port, monitor = free_port(), free_port()
    site = ["--nats", f"nats://127.0.0.1:{port}", "--store", args.folder / "store"]

    with ExitStack() as stack:
        log = stack.enter_context((args.folder / "servers.log").open("w"))

        def start(*command: str | Path, stderr: Any = log) -> "subprocess.Popen[str]":
            process = stack.enter_context(subprocess.Popen(command, stderr=stderr, text=True))
            stack.callback(process.terminate)
            return process

        listen = ["-a", "127.0.0.1", "-p", str(port), "-m", str(monitor)]
        broker = start(machine.require("nats-server"), *listen, "-js", "-sd", args.folder / "nats")
        time.sleep(1)
        limits = ["--threads", "1", "--memory", args.memory]
        workers = [start(args.sneq, "worker", *site, *limits) for _ in range(args.workers)]
        outputs = ["-o", args.folder / "map.npy", "--report", args.folder / "report.json"]
        embed = [args.sneq, "embed", args.input, "--log-format", "json"]
        began = time.perf_counter()
        coordinator = start(*embed, *site, *outputs, *embed_flags, stderr=subprocess.PIPE)
        watch, sent, spent = Watch(args.folder, coordinator, [broker, *workers]), 0, 0.0
        watch.start()

        for line in coordinator.stderr or []:
            log.write(line)
            log.flush()
            told = json.loads(line)
            stage, _, event = told["msg"].partition(" ")
            if event == "done":
                before, sent = sent, published_bytes(monitor)
                costs = {"stage": stage, "seconds": told["seconds"], "store_gb": told["store_bytes"] / 1e9}
                costs["nats_gb"] = (sent - before) / 1e9
                earlier, spent = spent, cpu_seconds(coordinator)
                costs["coordinator_cpu_seconds"] = round(spent - earlier, 2)
                print(json.dumps(costs | watch.take()), flush=True)
            if stage == "affinities" and event in ("done", "reused from the store") and args.kill_after:
                threading.Timer(args.kill_after, workers[0].send_signal, [signal.SIGKILL]).start()
        if coordinator.wait():
            sys.exit(f"the job failed; see {log.name}")
        print(json.dumps({"stage": "outputs", **watch.take(), "total_seconds": time.perf_counter() - began}))


if __name__ == "__main__":
    main()
