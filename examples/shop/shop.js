// Titles and brands come from other people, so they only ever go into `textContent`.
const $ = (selector, scope = document) => scope.querySelector(selector);
const [results, companions, subject] = [$("#results"), $("#companions"), $("#subject")];

/** A photo or a product to look like, and a color. */
let wish = {};
const requests = new Map();

function card(product) {
  const item = $("#card").content.cloneNode(true);
  $("img", item).src = product.image;
  $("strong", item).textContent = product.title ?? product.id;
  $("small", item).textContent = [product.brand, product.price].filter(Boolean).join(" · ");
  $("button", item).onclick = () => lookLike({ id: product.id }, product.image, product.title);
  return item;
}

function facet({ key, doc_count }) {
  const [button, swatch] = [document.createElement("button"), document.createElement("i")];
  swatch.style.backgroundColor = key;
  button.append(swatch, `${key} ${doc_count}`);
  button.ariaPressed = key === wish.color;
  button.onclick = () => {
    wish.color = key === wish.color ? undefined : key;
    search();
  };
  return button;
}

/** Fills a section with products. A slow reply never replaces that of a later request. */
async function fill(section, path, options) {
  requests.get(section)?.abort();
  requests.set(section, new AbortController());
  const { signal } = requests.get(section);
  section.ariaBusy = true;
  const reply = await fetch(path, { ...options, signal })
    .then((response) => response.json())
    .catch(() => ({ error: "The shop cannot be reached." }));
  if (signal.aborted) return;
  const { products = [], error = products.length > 0 ? "" : "Nothing matches." } = reply;
  $("p", section).textContent = error;
  $("ul", section).replaceChildren(...products.map(card));
  section.ariaBusy = false;
  return reply;
}

async function search() {
  const { photo, id = "", color = "" } = wish;
  const query = new URLSearchParams({ id, color, words: $("#words").value.trim() });
  const reply = await fill(results, `/api/search?${query}`, { method: "POST", body: photo });
  if (reply) $("#colors").replaceChildren(...(reply.colors ?? []).map(facet));
}

function lookLike(next, image, caption) {
  wish = next;
  URL.revokeObjectURL($("img", subject).src);
  if (image) $("img", subject).src = image;
  $("figcaption", subject).textContent = caption;
  $("h2", results).textContent = image ? "Looks like it" : "Products";
  $("#search").reset();
  subject.hidden = !image;
  companions.hidden = !wish.id;
  scrollTo(0, 0);
  if (wish.id) fill(companions, `/api/goes-with?${new URLSearchParams({ id: wish.id })}`);
  search();
}

$("#photo").onchange = ({ target }) => {
  const [photo] = target.files;
  if (photo) lookLike({ photo }, URL.createObjectURL(photo), photo.name);
};
$("#clear").onclick = () => lookLike({});
$("#search").onsubmit = (event) => {
  event.preventDefault();
  wish.color = undefined;
  search();
};
search();
