// A made-up site's banner, trackers and newsletter form.
({ habit, leaks, masks }) => {
  const banner = document.querySelector("#consent");
  const track = () => {
    const hit = `v=1&tid=UA-1-1&t=pageview&z=${Math.random()}${masks ? "&aip=1" : ""}`;
    new Image().src = `https://www.google-analytics.com/collect?${hit}`;
    for (const host of ["ad.doubleclick.net", "gum.criteo.com"]) new Image().src = `https://${host}/sync?z=${Math.random()}`;
  };
  const choose = (choice) => {
    document.cookie = `choice=${choice}; path=/; max-age=15000000`;
    banner.remove();
    if (choice === "yes") track();
  };
  const choice = /choice=(\w+)/.exec(document.cookie)?.[1];
  if (choice === "yes" || habit === "always" || (habit === "until-refused" && !choice)) track();
  if (choice) banner?.remove();
  banner?.addEventListener("click", ({ target }) => {
    if (target.name === "settings") for (const layer of banner.children) layer.hidden = !layer.hidden;
    else if (target.name === "save") choose(banner.querySelector("input").checked ? "yes" : "no");
    else if (target.name) choose(target.name);
  });
  document.querySelector("[type=email]")?.addEventListener("blur", ({ target }) => {
    if (leaks) new Image().src = `https://gum.criteo.com/sync?e=${btoa(target.value)}`;
  });
};
