// Tells the addon which requests were made after an action had taken the page's router to another view.

let routeBefore = "";

/** The address without its parameters, and without a fragment that is no route. */
function currentRoute() {
  return location.pathname + (/^#[/!][^?]*/.exec(location.hash)?.[0] ?? "");
}

function hasRouted() {
  return Boolean(routeBefore) && routeBefore !== currentRoute();
}

wrap(window, "fetch", (proceed, _self, args) => {
  if (hasRouted()) {
    try {
      const headers = new Headers(args[1]?.headers ?? args[0]?.headers);
      headers.set(config.routedHeader, "1");
      if (!args[1]) args[1] = { headers };
      else if (!(args[1] instanceof Request)) args[1] = { ...args[1], headers };
    } catch {
      // The page gets the same error from its own call.
    }
  }
  return proceed();
});

const setRequestHeader = unbind(XMLHttpRequest.prototype, "setRequestHeader");
wrap(XMLHttpRequest.prototype, "send", (proceed, self) => {
  if (hasRouted() && self.readyState === XMLHttpRequest.OPENED) {
    setRequestHeader(self, config.routedHeader, "1");
  }
  return proceed();
});
