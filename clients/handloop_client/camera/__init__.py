"""The edge agent, which keeps cameras feeding their sessions on a server."""
