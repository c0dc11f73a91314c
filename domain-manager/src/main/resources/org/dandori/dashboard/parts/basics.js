// Small parts of every page. Text only ever becomes text nodes, so nothing that a user names or prints is markup.

import { html, useEffect, useLayoutEffect, useRef, useState } from '../preact.js';
import { stateName } from './format.js';

export const Badge = ({ state, children }) => html`<span class="badge ${state}">${children ?? stateName(state)}</span>`;

export const Key = ({ state, children }) =>
  html`<span class="key"><i class=${state} />${children ?? stateName(state)}</span>`;

export const Notice = ({ alert, children }) =>
  html`<div class="notice" role=${alert ? 'alert' : null}>${children}</div>`;

/** `beside` goes at the other end of the title's line. */
export const Card = ({ title, beside, children }) => html`
  <section class="card">
    ${title ? html`<div class="line"><h2>${title}</h2><span class="line end">${beside}</span></div>` : null}
    ${children}
  </section>`;

/** `page` if it is all that its page shows. */
export const Empty = ({ page, title, children }) => html`
  <section class="card empty"><${page ? 'h1' : 'h2'}>${title}<//><p>${children}</p></section>`;

export const Figure = ({ label, unit, children }) => html`
  <div class="figure"><span class="soft">${label}</span><b>${children}${unit ? html` <small>${unit}</small>` : null}</b></div>`;

/** `parts` are [state, amount] pairs, and `mark` is a fraction. Its figures must also be given in words. */
export function Meter({ total, parts, mark }) {
  const percent = (fraction) => `${100 * Math.min(1, fraction)}%`;
  return html`
    <span class="meter">
      ${parts
        .filter(([, amount]) => amount > 0)
        .map(([state, amount]) => html`<i class=${state} style=${{ width: percent(amount / total) }} />`)}
      ${mark > 0 && html`<u style=${{ left: percent(mark) }} />`}
    </span>`;
}

/** One of a row of buttons of which one is on. */
export const Choice = ({ chosen, onClick, children }) =>
  html`<button type="button" aria-pressed=${chosen} onClick=${onClick}>${children}</button>`;

export const Search = ({ label, value, onChange }) => html`
  <input type="search" aria-label=${label} placeholder=${label} value=${value}
    onInput=${(event) => onChange(event.target.value)} />`;

export function useTitle(title) {
  useEffect(() => {
    document.title = `${title} · Dandori`;
  }, [title]);
}

/** A ref, and the width of the element that it is put on, so that a drawing's text keeps its size on any screen. */
export function useWidth() {
  const element = useRef();
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => element.current && setWidth(element.current.clientWidth);
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    observer.observe(element.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return [element, width];
}

/** A browser takes the focus from an element that moves among its siblings. This gives it back. */
export function useKeptFocus() {
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (focused?.isConnected && document.activeElement === document.body) focused.focus({ preventScroll: true });
  });
}
