// The page's line to the kiosk process.

const RETRY_MS = 1000;

export async function post(path, body = {}) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw Error(await response.text());
  return response;
}

/** Repeat `attempt` until it works, telling `report` of each failure. */
export async function persist(attempt, report) {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      report(error);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** A WebSocket that opens itself again. A break is reported as a status, like any other. */
export class Link {
  constructor(onMessage) {
    this.onMessage = onMessage;
    this.open();
  }

  open() {
    this.socket = new WebSocket(`ws://${location.host}/socket`);
    this.socket.onmessage = ({ data }) => this.onMessage(JSON.parse(data));
    this.socket.onclose = () => {
      this.onMessage({ type: "status", state: "reconnecting" });
      setTimeout(() => this.open(), RETRY_MS);
    };
  }

  /** Dropped unless the last has gone, so that no queue of old frames can grow. */
  offer(picture) {
    const { socket } = this;
    if (socket.readyState === WebSocket.OPEN && !socket.bufferedAmount) socket.send(picture);
  }
}
