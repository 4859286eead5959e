// Marks the words of a message by how hard they pull.

import { element, sideOf } from "./dom.js";

const MARKED_CHARACTERS = 20_000;
const FAINTEST = 0.09;
const LONGEST_STEM = 8;

// Scripts written without spaces are marked by the character.
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const WORD = new RegExp(String.raw`(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])+|\S`, "gu");
const STEM = /^\p{L}+…$/u; // In the textbook kinds, every word that starts so.
const REMARK = /^\(\w+ \w+ .+\)$/su; // Such as "(this very message)", which belongs to no word.

/** The evidence that a part of the message gave: a header's is named `header:words`. */
function* phrases(evidence, text, header) {
  const prefix = `${header ?? "url"}:`;
  const lowered = text.toLowerCase();
  for (const { feature, weight } of evidence) {
    const name = feature.replace(/(?<=^|:)(first|last):/, "");
    const named = /^[a-z-]+:./.test(name) && !lowered.includes(name);
    if (name.startsWith(prefix)) yield [name.slice(prefix.length), weight];
    else if (!named && !header) yield [name, weight];
  }
}

/** Each word's pull. A feature of several words shares its weight among them. */
function pulls(evidence, text, header) {
  const byWord = new Map();
  for (const [phrase, weight] of phrases(evidence, text, header)) {
    const words = STEM.test(phrase) ? [phrase] : (phrase.match(WORD) ?? []);
    for (const key of words.map((word) => word.toLowerCase())) {
      byWord.set(key, (byWord.get(key) ?? 0) + weight / words.length);
    }
  }
  return byWord;
}

function pullOf(word, byWord) {
  let pull = byWord.get(word) ?? 0;
  for (let end = 1; end <= Math.min(word.length, LONGEST_STEM); end++) {
    pull += byWord.get(`${word.slice(0, end)}…`) ?? 0;
  }
  return pull;
}

/** `text` as text nodes and marks. `header` names the header it is the value of, if any. */
export function highlighted(text, allEvidence, header) {
  const evidence = allEvidence.filter(({ feature }) => !REMARK.test(feature));
  const marked = text.slice(0, MARKED_CHARACTERS);
  const byWord = pulls(evidence, marked, header);
  const strongest = 2 * Math.abs(evidence[0]?.weight);
  const nodes = document.createDocumentFragment();
  let done = 0;
  for (const { 0: word, index } of marked.matchAll(WORD)) {
    const weight = pullOf(word.toLowerCase(), byWord);
    const strength = Math.min(1, Math.abs(weight) / strongest);
    if (!(strength >= FAINTEST)) continue;
    const mark = element("mark", sideOf(weight), word);
    mark.style.setProperty("--strength", strength);
    nodes.append(text.slice(done, index), mark);
    done = index + word.length;
  }
  nodes.append(text.slice(done));
  return nodes;
}
