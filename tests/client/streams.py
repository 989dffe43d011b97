"""IP cameras on loopback, which can be told to misbehave."""

import base64
import contextlib
import socket
import socketserver
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np

PASSWORD = "hunter2"


class Camera(ThreadingHTTPServer):
    """Motion JPEG over HTTP. It refuses connections until it is started.

    Its `mood` is "well", "stalled" (connected but silent) or "dying" (hangs up in mid-frame).
    With a `recording` it sends that, and with a `folder` the files in it.
    """

    def __init__(self, image=None, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self.server_bind()
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.image = np.full((120, 160, 3), 90, np.uint8) if image is None else image
        self.mood, self.recording, self.closed = "well", None, threading.Event()
        self.folder, self.requests = None, 0
        self.place = f"127.0.0.1:{self.server_port}"
        self.root = f"http{'s' if tls else ''}://admin:{PASSWORD}@{self.place}/{PASSWORD}"
        self.url = f"{self.root}/video?key={PASSWORD}"
        self._started = False

    def start(self):
        self.server_activate()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        self._started = True
        return self

    def __exit__(self, *_):
        self.closed.set()
        if self._started:
            self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Readers hang up when they like."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        camera, login = self.server, base64.b64encode(f"admin:{PASSWORD}".encode()).decode()
        camera.requests += 1
        if self.headers["Authorization"] != f"Basic {login}":
            return self._begin(401, "WWW-Authenticate", 'Basic realm="camera"')
        name = self.path.rpartition("/")[2]
        if data := (camera.folder / name).read_bytes() if camera.folder else camera.recording:
            self._begin(200, "Content-Length", len(data))
            return self.wfile.write(data)
        self._begin(200, "Content-Type", "multipart/x-mixed-replace;boundary=frame")
        while not camera.closed.wait(0.02):
            jpeg = cv2.imencode(".jpg", camera.image)[1].tobytes()
            head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
            if camera.mood == "dying":
                return self.wfile.write(head + jpeg[:100])
            if camera.mood == "well":
                self.wfile.write(head + jpeg + b"\r\n")

    def do_CONNECT(self):
        """As a proxy does, but only ever to the camera that the test named."""

        def pass_on(source, sink):
            with contextlib.suppress(OSError):
                while data := source.recv(65536):
                    sink.sendall(data)

        with socket.create_connection(self.server.tunnel_to) as camera:
            self._begin(200, "Server", "proxy")
            threading.Thread(target=pass_on, args=[camera, self.connection], daemon=True).start()
            pass_on(self.connection, camera)

    def _begin(self, status, header, value):
        self.send_response(status)
        self.send_header(header, value)
        self.end_headers()

    def log_message(self, *_):
        pass


class RtspCamera(Camera):
    """Plays its `recording`, which is MPEG-TS, as RTP inside the RTSP connection."""

    def __init__(self, recording, tls=None):
        super().__init__(tls=tls)
        self.RequestHandlerClass, self.recording = _RtspHandler, recording
        self.url = self.url.replace("http", "rtsp", 1)


class _RtspHandler(socketserver.StreamRequestHandler):
    SDP = "v=0\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 33\r\na=control:track\r\n"

    def handle(self):
        while method := self.rfile.readline().partition(b" ")[0]:
            lines = iter(lambda: self.rfile.readline().decode().strip(), "")
            headers = dict(line.split(": ", 1) for line in lines)
            body = self.SDP if method == b"DESCRIBE" else ""
            reply = f"RTSP/1.0 200 OK\r\nCSeq: {headers['CSeq']}\r\nSession: 1\r\n"
            if method == b"SETUP":
                reply += "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n"
            self.wfile.write(f"{reply}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            if method == b"PLAY":
                self._play(self.server.recording)
                return self.server.closed.wait()

    def _play(self, data, size=7 * 188):
        for count, start in enumerate(range(0, len(data), size)):
            packet = struct.pack(">BBHII", 0x80, 33, count, count, 1) + data[start : start + size]
            self.wfile.write(struct.pack(">cBH", b"$", 0, len(packet)) + packet)
