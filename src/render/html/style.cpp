#include "render/html/style.hpp"

namespace bench::render::html {

// Pictures have their light colours as attributes, which the dark theme overrides.
const char* style_sheet() {
  return R"css(
:root { color-scheme: light dark; --page: #fff; --text: #1c2025; --soft: #565e68; --rule: #d9dde2;
  --panel: #f4f6f8; --link: #00609a; --bad: #b23c00; --a: 30, 140, 215; --b: 230, 130, 30; }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #14171b; --text: #e4e7eb; --soft: #a3acb7; --rule: #343a42; --panel: #1e2228;
    --link: #6cbcf0; --bad: #ff9a5c; --a: 20, 115, 190; --b: 190, 95, 10; }
  .look0 { color: #56b4e9; } .look1 { color: #f58a3c; } .look2 { color: #e4e7eb; }
  .look3 { color: #2cc79b; } .look4 { color: #e093bf; } .look5 { color: #f0e442; }
}
* { box-sizing: border-box; print-color-adjust: exact; }
body { margin: 0 auto; padding: 0 1rem 3rem; max-width: 76rem; background: var(--page);
  color: var(--text); font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere;
  font-variant-numeric: tabular-nums; }
h1 { margin: 1.4rem 0 .4rem; font-size: 1.7rem; }
h2 { margin: 2.2rem 0 .4rem; padding-top: .9rem; border-top: 1px solid var(--rule); font-size: 1.3rem; }
h3 { margin: 1.5rem 0 .5rem; font-size: 1.02rem; }
h3 small { margin-left: .4em; font-size: .85rem; font-weight: normal; color: var(--soft); }
p { margin: .5rem 0; }
nav { display: flex; flex-wrap: wrap; gap: .2rem 1.1rem; }
a, summary { color: var(--link); }
summary { margin: .5rem 0; cursor: pointer; }
.note, .soft, dt { color: var(--soft); }
.note { font-size: .88rem; }
.bad { color: var(--bad); font-weight: 600; }
dl { display: grid; grid-template-columns: fit-content(30%) 1fr; gap: .1rem 1rem; margin: .5rem 0 1rem; }
dd { margin: 0; }
.totals { display: flex; flex-wrap: wrap; gap: .6rem; margin: .8rem 0; }
.totals div { min-width: 6rem; padding: .45rem .9rem; border-radius: 6px; background: var(--panel); }
.totals b { display: block; font-size: 1.35rem; }

.scroll { width: fit-content; max-width: 100%; max-height: 34rem; margin: .5rem 0; overflow: auto;
  border: 1px solid var(--rule); border-radius: 6px; }
table { border-spacing: 0; font-size: .85rem; }
th, td { padding: .22rem .5rem; text-align: left; white-space: nowrap; vertical-align: top; }
th { position: sticky; top: 0; background: var(--panel); }
td { border-top: 1px solid var(--rule); }
td.long { min-width: 36rem; white-space: normal; }
.right { text-align: right; }
.duel { text-align: right; }
.a1 { background: rgba(var(--a), .18); } .b1 { background: rgba(var(--b), .18); }
.a2 { background: rgba(var(--a), .38); } .b2 { background: rgba(var(--b), .38); }
.a3 { background: rgba(var(--a), .6); } .b3 { background: rgba(var(--b), .6); }
.b1, .b2, .b3 { font-weight: bold; }
.crossover { box-shadow: inset 3px 0 var(--text); }
.map { display: flex; flex-wrap: wrap; gap: 2px; max-width: 900px; margin: .5rem 0; }
.map i, .key i { width: 16px; height: 16px; border: 1px solid var(--rule); border-radius: 2px;
  font: bold 12px/14px system-ui, sans-serif; text-align: center; }
.map.named i { width: auto; height: auto; padding: .3rem .6rem; font-size: .85rem; }
.key { margin: .5rem 0; } .key i { display: inline-block; margin-right: .35em; vertical-align: middle; }
.calm { background: var(--panel); } td.calm { background: none; color: var(--soft); }
.alarm { background: var(--bad); color: var(--page); font-weight: bold; }
td.alarm { background: rgba(var(--b), .6); color: inherit; }
.fleet th { z-index: 1; vertical-align: bottom; white-space: normal; overflow-wrap: normal; }
.fleet td:first-child { position: sticky; left: 0; background: var(--page); }

svg { fill: currentColor; overflow: visible; }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 25rem), 1fr));
  gap: 1rem 2rem; margin-bottom: 1rem; }
figure { display: flex; flex-direction: column; margin: .3rem 0 0; max-width: 37rem; }
figcaption { font-size: .9rem; font-weight: 600; }
figure > svg { width: 100%; margin-top: auto; overflow: hidden; font-size: 11px; }
.marker { stroke: var(--page); stroke-width: .6; }
.over { paint-order: stroke; stroke: var(--page); stroke-width: 5; stroke-linejoin: round; }
.legend { display: flex; flex-wrap: wrap; gap: 0 1rem; font-size: .85rem; }
.legend svg { margin-right: .35em; vertical-align: -1px; }

.row { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 5fr) minmax(0, 3fr);
  gap: 0 1.8rem; align-items: center; padding: .2rem 0; border-bottom: 1px solid var(--rule);
  font-size: .85rem; break-inside: avoid; }
.row > div > svg { display: block; width: 100%; font-size: 11px; }
.row .legend { margin-top: .15rem; }
.ends { display: flex; justify-content: space-between; font-size: .75rem; color: var(--soft); }
.hatch { stroke: var(--page); stroke-width: 1.2; opacity: .7; fill: none; }
.hidden { position: absolute; width: 0; height: 0; }

@media (max-width: 44rem) {
  .row { grid-template-columns: minmax(0, 1fr); }
  .row > div:nth-child(2) { padding: 0 1.2rem; }
}
@media (max-width: 28rem) { figure > svg { font-size: 14px; } }
@media print { .scroll { max-height: none; } th, td { white-space: normal; } figure { break-inside: avoid; } }
)css";
}

}  // namespace bench::render::html
