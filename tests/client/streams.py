"""An IP camera on loopback, which can be told to misbehave."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np

PASSWORD = "hunter2"


class Camera(ThreadingHTTPServer):
    """Motion JPEG over HTTP. It refuses connections until it is started.

    Its `mood` is "well", "stalled" (connected but silent) or "dying" (hangs up in mid-frame).
    """

    def __init__(self, image=None, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self.server_bind()
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.image = np.full((120, 160, 3), 90, np.uint8) if image is None else image
        self.mood, self.recording, self.closed = "well", None, threading.Event()
        self.place = f"127.0.0.1:{self.server_port}/video"
        self.url = f"http{'s' if tls else ''}://admin:{PASSWORD}@{self.place}?key={PASSWORD}"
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
        if self.headers["Authorization"] != f"Basic {login}":
            return self._begin(401, "WWW-Authenticate", 'Basic realm="camera"')
        if camera.recording:
            self._begin(200, "Content-Length", len(camera.recording))
            return self.wfile.write(camera.recording)
        self._begin(200, "Content-Type", "multipart/x-mixed-replace;boundary=frame")
        while not camera.closed.wait(0.02):
            jpeg = cv2.imencode(".jpg", camera.image)[1].tobytes()
            head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
            if camera.mood == "dying":
                return self.wfile.write(head + jpeg[:100])
            if camera.mood == "well":
                self.wfile.write(head + jpeg + b"\r\n")

    def _begin(self, status, header, value):
        self.send_response(status)
        self.send_header(header, value)
        self.end_headers()

    def log_message(self, *_):
        pass
