// The page's line to the kiosk process.

const RETRY_MS = 1000;
const SILENT_TICKS = 3; // counted, not timed, so that a page that was busy does not blame the kiosk

export async function post(path, body = {}) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw Object.assign(Error(await response.text()), { status: response.status });
  return response;
}

/** Repeat `attempt` until it works, telling `report` of each failure. */
export async function persist(attempt, report) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      report?.(error);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** A WebSocket that opens itself again. A break or a silence is reported as a status, like any other. */
export class Link {
  silence = 0;

  constructor(onMessage) {
    this.onMessage = onMessage;
    this.open();
    // A kiosk that hangs keeps its socket open, but stops sending its status.
    setInterval(() => ++this.silence >= SILENT_TICKS && this.reportBreak(), RETRY_MS);
  }

  open() {
    this.socket = new WebSocket(`ws://${location.host}/socket`);
    this.socket.onmessage = ({ data }) => {
      this.silence = 0;
      this.onMessage(JSON.parse(data));
    };
    this.socket.onclose = () => {
      this.reportBreak();
      setTimeout(() => this.open(), RETRY_MS);
    };
  }

  reportBreak() {
    this.onMessage({ type: "status", state: "reconnecting" });
  }

  /** Dropped unless the last has gone, so that no queue of old frames can grow. */
  offer(picture) {
    const { socket } = this;
    if (socket.readyState === WebSocket.OPEN && !socket.bufferedAmount) socket.send(picture);
  }
}
