"""The CPU time of a bare echo, for each way of carrying a frame: the floor under `bench overhead`.

A request has 30 kB and a response 1.5 kB, with no protobuf and no tracker. Between
calls the client tracks and encodes a frame. That is not counted, but it leaves the CPU's caches as
cold as they are in `bench overhead`.

    python tests/benchmarks/transport.py
"""

import asyncio
import multiprocessing
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import grpc
import numpy as np
from grpc._cython import cygrpc

import handloop
from handloop_client.mailbox import Mailbox
from handloop_client.stills import encode_jpeg
lazy from handloop.evaluation.synthetic import make_scene
lazy from handloop.imaging.threads import use_one_thread

RESPONSE, CALLS = bytes(1500), 300


def handlers(stream, unary=None):
    methods = {
        "stream": grpc.stream_stream_rpc_method_handler(stream),
        "unary": grpc.unary_unary_rpc_method_handler(unary),
    }
    return [grpc.method_handlers_generic_handler("echo", methods)]


def threaded_server(tell, reading_thread=False):
    def direct(requests, _):
        return (RESPONSE for _ in requests)

    def through_a_mailbox(requests, _):
        mailbox = Mailbox(1)
        threading.Thread(target=lambda: all(map(mailbox.put, requests))).start()
        while mailbox.get(60):
            yield RESPONSE

    stream = through_a_mailbox if reading_thread else direct
    server = grpc.server(ThreadPoolExecutor(2), handlers(stream, lambda *_: RESPONSE))
    tell(server.add_insecure_port("127.0.0.1:0"))
    server.start()
    server.wait_for_termination()


def our_server(tell):
    threaded_server(tell, reading_thread=True)


def asyncio_server(tell):
    async def stream(_, context):
        while await context.read() is not grpc.aio.EOF:
            await context.write(RESPONSE)

    async def serve():
        server = grpc.aio.server(handlers=handlers(stream))
        tell(server.add_insecure_port("127.0.0.1:0"))
        await server.start()
        await server.wait_for_termination()

    asyncio.run(serve())


def socket_server(tell):
    listener = socket.create_server(("127.0.0.1", 0))
    tell(listener.getsockname()[1])
    with listener.accept()[0].makefile("rwb") as peer:
        while peer.read(int.from_bytes(peer.read(4))):
            peer.write(RESPONSE)
            peer.flush()


def stream_client(port, reading_thread=False):
    channel = grpc.insecure_channel(f"127.0.0.1:{port}")
    requests, responses = SimpleQueue(), SimpleQueue()
    call = channel.stream_stream("/echo/stream")(iter(requests.get, None))
    if reading_thread:
        threading.Thread(target=lambda: any(map(responses.put, call))).start()
    while True:
        requests.put((yield))
        responses.get() if reading_thread else next(call)


def our_client(port):
    return stream_client(port, reading_thread=True)


def unary_client(port):
    channel = grpc.insecure_channel(f"127.0.0.1:{port}")
    method = channel.unary_unary("/echo/unary")
    while True:
        method((yield))


def asyncio_client(port):
    async def open_stream():
        channel = grpc.aio.insecure_channel(f"127.0.0.1:{port}")
        return channel, channel.stream_stream("/echo/stream")()

    async def ask(request):
        await call.write(request)
        await call.read()

    loop = asyncio.new_event_loop()
    _channel, call = loop.run_until_complete(open_stream())
    while True:
        loop.run_until_complete(ask((yield)))


def private_client(port):
    channel = grpc.insecure_channel(f"127.0.0.1:{port}")
    opening = [
        cygrpc.SendInitialMetadataOperation(None, 0),
        cygrpc.ReceiveInitialMetadataOperation(0),
        cygrpc.ReceiveStatusOnClientOperation(0),
    ]
    batches = [((operation,), number) for number, operation in enumerate(opening)]
    call = channel._channel.segregated_call(0, b"/echo/stream", *[None] * 4, batches, None, None)
    while True:
        exchange = cygrpc.SendMessageOperation((yield), 0), cygrpc.ReceiveMessageOperation(0)
        call.operate(exchange, "exchange")
        while call.next_event().tag != "exchange":
            pass


def socket_client(port):
    peer = socket.create_connection(("127.0.0.1", port))
    while True:
        request = yield
        peer.sendall(len(request).to_bytes(4) + request)
        peer.recv(len(RESPONSE), socket.MSG_WAITALL)


DESIGNS = {
    "a stream with a reading thread at each end, as ours": (our_client, our_server),
    "a stream that caller and handler read": (stream_client, threaded_server),
    "asyncio": (asyncio_client, asyncio_server),
    "a call for each frame": (unary_client, threaded_server),
    "grpcio's private layer in the client": (private_client, threaded_server),
    "TCP without gRPC": (socket_client, socket_server),
}


def run_client(client, port, server_pid, tell):
    server_clock = (~server_pid << 3) | 2  # Linux's name for another process's CPU time
    use_one_thread()
    tracker, image = handloop.Tracker(), next(iter(make_scene("wave", 7).shots())).image
    next(echo := client(port))
    for count in 20, CALLS:
        before_s, other_s = np.array([time.process_time(), time.clock_gettime(server_clock)]), 0
        for index in range(count):
            started_s = time.thread_time()
            tracker.update(np.roll(image, 9 * (index % 8), axis=1), index / 15)
            request = encode_jpeg(image, 85).ljust(30_000)[:30_000]
            other_s += time.thread_time() - started_s
            echo.send(request)
    after_s = np.array([time.process_time() - other_s, time.clock_gettime(server_clock)])
    tell((after_s - before_s) * 1e3 / CALLS)
    threading.Event().wait()


def measure(client, server):
    ours, theirs = multiprocessing.Pipe()
    (serving := multiprocessing.Process(target=server, args=[theirs.send])).start()
    arguments = client, ours.recv(), serving.pid, theirs.send
    (asking := multiprocessing.Process(target=run_client, args=arguments)).start()
    milliseconds = ours.recv() if ours.poll(300) else [np.nan] * 2
    asking.kill()
    serving.kill()
    return milliseconds


if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    for name, design in DESIGNS.items():
        print("{}: client {:.2f} ms, server {:.2f} ms".format(name, *measure(*design)), flush=True)
