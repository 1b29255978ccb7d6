"""All that needs mitmproxy: flows, the gate, the control link and the throttle."""
