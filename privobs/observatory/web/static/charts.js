// Draws each figure as it comes into view, in the page's type and colours.
function draw(holder) {
  const { data, layout } = JSON.parse(holder.dataset.figure);
  const { color, fontFamily } = getComputedStyle(holder);
  const font = { family: fontFamily, size: 12, color };
  for (const { error_y: bars } of data) if (bars) Object.assign(bars, { color: `${bars.color}66`, width: 3 });
  Plotly.react(holder, data, { ...layout, font }, { responsive: true, displayModeBar: false });
}

const charts = [...document.querySelectorAll(".chart")];
const redraw = () => charts.filter((holder) => holder.firstChild).forEach(draw);
const drawNew = (entries) => entries.forEach((each) => each.isIntersecting && !each.target.firstChild && draw(each.target));
const watcher = new IntersectionObserver(drawNew, { rootMargin: "600px" });

charts.forEach((holder) => watcher.observe(holder));
addEventListener("themechange", redraw);
addEventListener("beforeprint", () => charts.forEach(draw));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
