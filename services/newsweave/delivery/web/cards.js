// Builds the page's elements. Publishers' text goes in as text nodes only.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

const date = (iso) => iso && new Date(iso).toLocaleDateString(undefined, { dateStyle: "medium" });
const publisher = ({ source, url }) => source || (url && URL.parse(url)?.hostname);
const byline = (...parts) => parts.filter(Boolean).join(" · ");
export const linkButton = (text, onclick) => element("button", { type: "button", className: "link", onclick }, text);

function citationPanel(citation, sentence, open) {
  return element("div", { className: "citation" },
    element("p", { className: "small" }, byline(publisher(citation), date(citation.published_at))),
    element("blockquote", {}, sentence.evidence ?? sentence.text),
    linkButton("Read this article", () => open(citation.id)));
}

export function card({ article, reasons, narrative }, open) {
  const panel = element("div", { role: "region", ariaLive: "polite", ariaLabel: "Cited passage" });
  const marks = [];
  const mark = (sentence, id) => {
    const number = narrative.sources.indexOf(id);
    const button = element("button", { type: "button", className: "cite", ariaExpanded: "false", ariaLabel: `Source ${number + 1}` }, `${number + 1}`);
    button.onclick = () => {
      const opening = button.ariaExpanded === "false";
      for (const other of marks) other.ariaExpanded = String(opening && other === button);
      panel.replaceChildren(...(opening ? [citationPanel(narrative.citations[number], sentence, open)] : []));
    };
    marks.push(button);
    return button;
  };
  const cited = (sentence, text = sentence.text) => [text, ...sentence.sources.map((id) => mark(sentence, id)), " "];

  // An untitled article's headline is its first sentence, which is then shown once.
  const [first, ...rest] = narrative.sentences;
  const untitled = first.text.startsWith(narrative.headline.replace(/…$/, ""));
  const title = element("a", { href: "#" }, untitled ? first.text : narrative.headline);
  title.onclick = (event) => (event.preventDefault(), open(narrative.sources[0]));
  const body = untitled ? rest : narrative.sentences;
  const label = narrative.method === "generated" ? "AI-written, checked against its sources" : "In the sources' own words";
  return element("article", { className: `card ${narrative.method}` },
    element("p", { className: "small" }, byline(article.category, date(narrative.citations[0].published_at))),
    element("h2", { className: untitled ? "lead" : "", dir: "auto" }, untitled ? cited(first, title) : title),
    body.length > 0 && element("p", { className: "narrative", dir: "auto" }, body.flatMap((sentence) => cited(sentence))),
    panel,
    element("ol", { className: "sources small" }, narrative.citations.map((each) => element("li", {}, linkButton(publisher(each) || each.title, () => open(each.id))))),
    element("footer", {}, element("span", { className: "method" }, label), reasons.map((reason) => element("span", { className: "reason" }, reason))));
}

export function articleView(article, related, open) {
  const opening = (each) => each.title || (each.abstract || each.body).slice(0, 140);
  const text = article.body.startsWith(article.abstract) ? article.body : `${article.abstract}\n${article.body}`;
  return [
    element("p", { className: "small" }, byline(publisher(article), date(article.published_at))),
    element("h2", { id: "article-title", dir: "auto" }, article.title || article.themes.join(" · ")),
    ...text.split("\n").filter((line) => line.trim()).map((line) => element("p", { className: "narrative", dir: "auto" }, line)),
    article.url && element("p", {}, element("a", { href: article.url, target: "_blank", rel: "noopener noreferrer" }, "Open at the publisher")),
    related.length > 0 && element("h3", {}, "Related coverage"),
    element("ul", {}, related.map((item) => element("li", {}, linkButton(opening(item.article), () => open(item.article.id))))),
  ].filter(Boolean);
}
