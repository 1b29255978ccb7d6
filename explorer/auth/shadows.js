Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
  apply: (attach, host, [options]) => attach.call(host, { ...options, mode: "open" }),
});
