"""The way to the target: the proxy, the HTTP client, and the cookies that both clients share."""
