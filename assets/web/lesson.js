// Turns a lesson's pages. Every picture and number was made beforehand.
const { steps, pictures } = JSON.parse(document.getElementById("data").textContent);
const sections = document.querySelectorAll("section");
const [back, place, next] = ["back", "place", "next"].map((id) => document.getElementById(id));
let index = 0;
let click = 0;

const find = (selector) => sections[index].querySelector(selector);
const isPlayed = () => click === steps[index].clicks;
const isLast = () => isPlayed() && index === steps.length - 1;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The layers are joined at their own size. Scaled one by one, the lower would show around the upper's lines.
async function paint(canvas, { layers, width, height, name }) {
  Object.assign(canvas, { ariaLabel: name, layers });
  canvas.style.aspectRatio = `${width} / ${height}`;
  const load = (at) => new Promise((done) => element("img", { onload: (event) => done(event.target), src: pictures[at] }));
  const images = await Promise.all(layers.map(load));
  if (canvas.layers !== layers) return;
  Object.assign(canvas, { width: images[0].width, height: images[0].height });
  for (const image of images) canvas.getContext("2d").drawImage(image, 0, 0);
}

function draw({ views, feet }) {
  const plots = find(".plots");
  while (plots.children.length > views.length) plots.lastChild.remove();
  views.forEach((view, at) => paint(plots.children[at] ?? plots.appendChild(element("canvas", { role: "img" })), view));
  plots.style.setProperty("--columns", views.slice(0, 2).map((view) => `${view.width}fr`).join(" "));
  plots.style.setProperty("--rows", Math.max(views.length - 1, 1));
  const isStacked = Boolean(find("article"));
  const sum = (some, side) => some.reduce((total, view) => total + view[side], 0);
  const shape = sum(views.slice(0, isStacked ? 1 : 2), "width") / sum(isStacked ? views : views.slice(0, 1), "height");
  plots.style.setProperty("--shape", shape);
  const numbers = (feet?.[Number(isPlayed())] ?? []).filter(
    ([title]) => find(".knob").hidden || title !== steps[index].label,
  );
  find(".numbers").replaceChildren(
    ...numbers.map(([title, value, color]) =>
      element("span", { style: `color: var(--${color})` }, title, element("b", {}, value)),
    ),
  );
}

function show(newIndex, newClick) {
  const isNew = newIndex !== index;
  [index, click] = [newIndex, newClick];
  const step = steps[index];
  const frame = (isPlayed() && step.after) || step.before;
  sections.forEach((section, at) => (section.hidden = at !== index));
  sections[index].classList.toggle("played", isPlayed());
  for (const part of sections[index].querySelectorAll("[data-click]")) {
    part.classList.toggle("waiting", part.dataset.click > click);
  }
  const at = step.notches.findIndex((notch) => notch.value === frame.value);
  find(".knob").hidden = step.notches.length < 2 || (step.hasClick && !isPlayed() && !step.isEarly);
  Object.assign(find(".knob input"), { max: step.notches.length - 1, value: at });
  find(".knob output").value = step.notches[at]?.text ?? "";
  draw(frame);
  place.selectedIndex = index;
  back.disabled = index === 0 && click === 0;
  next.disabled = isLast();
  next.textContent = isLast() ? "End" : "Next";
  history.replaceState(null, "", `#${index + 1}`);
  if (isNew) scrollTo(0, 0);
}

function forward() {
  if (!isPlayed()) show(index, click + 1);
  else if (!isLast()) show(index + 1, 0);
}

function backward() {
  if (click) show(index, click - 1);
  else if (index) show(index - 1, steps[index - 1].clicks);
}

function slide(by) {
  if (find(".knob").hidden) return;
  const slider = find(".knob input");
  slider.value = Number(slider.value) + by;
  const notch = steps[index].notches[slider.value];
  find(".knob output").value = slider.ariaValueText = notch.text;
  draw(notch);
}

function check() {
  const form = find("form");
  if (!form) return;
  const output = form.querySelector("output");
  const field = form.querySelector("[data-value]");
  const chosen = form.querySelector(":checked");
  let isCorrect = chosen?.dataset.correct === "1";
  if (field) {
    const text = field.value.trim().replace("−", "-").replace(/%$/, "");
    // 1,200 could be either of two numbers.
    const typed = /^$|^-?[1-9]\d{0,2},\d{3}$/.test(text) ? NaN : Number(text.replace(",", "."));
    if (Number.isNaN(typed)) return output.replaceChildren("Type a number, such as 0.25 or 1200.");
    isCorrect = Math.abs(typed - field.dataset.value) <= field.dataset.tolerance;
  } else if (!chosen) return output.replaceChildren("Choose an answer first.");
  const hint = form.querySelectorAll("template")[chosen?.value ?? 0];
  output.replaceChildren(isCorrect ? "✓ Correct." : hint.content.cloneNode(true));
  output.className = isCorrect ? "correct" : "wrong";
  if (isCorrect) {
    document.activeElement.blur();
    show(index, steps[index].clicks);
  }
}

const KEYS = {
  PageDown: forward, ArrowRight: forward, Enter: forward, PageUp: backward, ArrowLeft: backward,
  Home: () => show(index, 0), "[": () => slide(-1), "]": () => slide(1), c: check,
};

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !"[]".includes(key); // some layouts need Alt
  const isControls = target.matches("input, select") && /^(Arrow|Enter|Home)/.test(key);
  if (isShortcut || isControls || (target.matches("button") && key === "Enter")) return;
  if (target.matches("[data-value]") && !key.startsWith("Page")) return;
  const field = find("[data-value]");
  if (field && /^[-\d.]$/.test(key)) {
    field.value = "";
    field.focus();
  } else if (/^\d$/.test(key)) find(`[type=radio][value="${key - 1}"]`)?.click();
  else if (KEYS[key]) {
    event.preventDefault();
    KEYS[key]();
  }
});
addEventListener("submit", (event) => {
  event.preventDefault();
  check();
});
addEventListener("input", ({ target }) => target.type === "range" && slide(0));
back.onclick = backward;
next.onclick = forward;
place.onchange = () => show(place.selectedIndex, 0);
onhashchange = () => show(Math.min(Math.max(parseInt(location.hash.slice(1)) || 1, 1), steps.length) - 1, 0);
onhashchange();
