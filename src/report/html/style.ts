export const STYLE = `
:root { color-scheme: light dark; --line: #8885; --soft: #8882; --quiet: light-dark(#5f6670, #9ea7b3); --pass: light-dark(#1a7f37, #4ac26b); --fail: light-dark(#cf222e, #ff7b72); --known: light-dark(#8a5c00, #d4a72c); --expected: light-dark(#0a5fc2, #6cb6ff); --actual: light-dark(#b3470b, #f69d50); }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 74rem; margin: 1rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; margin: .3rem 0; } h2 { font-size: 1.15rem; margin: 1.4rem 0 .4rem; } h3, h4 { font-size: 1rem; margin: .7rem 0 .3rem; }
p { margin: .3rem 0; } a { color: inherit; } summary { cursor: pointer; } figure { margin: .7rem 0; }
code, pre, kbd, .map, .drift output { font: 13px/1.4 ui-monospace, monospace; } code, kbd { white-space: pre-wrap; }
pre { margin: .2rem 0; padding: .3rem .5rem; background: var(--soft); border-radius: 4px; overflow-x: auto; }
kbd { padding: 0 .3rem; border: 1px solid var(--line); border-radius: 4px; }
body:not(.with-script) .scripted { display: none; }
.pass { color: var(--pass); } .fail { color: var(--fail); } .known, .warn { color: var(--known); } .skip, .not-checked, .not-verified, .uncovered, .quiet { color: var(--quiet); }

.scroll { max-height: 70vh; overflow: auto; margin: .4rem 0; }
table { border-collapse: separate; border-spacing: 0; overflow-wrap: normal; }
th, td { border-bottom: 1px solid var(--line); padding: .2rem .6rem; text-align: left; vertical-align: top; }
thead th { position: sticky; top: 0; background: Canvas; border-bottom-width: 2px; } tbody th { font-weight: normal; }
#grid { width: 100%; table-layout: fixed; overflow-wrap: anywhere; } #grid tr { scroll-margin-top: 3rem; } tr:target { background: var(--soft); outline: 2px solid var(--expected); outline-offset: -2px; }
input, select, button { font: inherit; }

.story, section { border: 1px solid var(--line); border-radius: 6px; padding: .45rem .8rem; margin: .45rem 0; }
.story:target { border-color: var(--expected); }
.fact { display: inline-block; padding: 0 .5rem; border-radius: 1rem; background: var(--soft); font-size: 13px; }
.finding { border-top: 1px solid var(--line); margin-top: .6rem; }
.field { margin: .4rem 0; } .field dd { display: grid; grid-template-columns: 4.6rem minmax(0, 1fr); align-items: baseline; margin-left: .8rem; }
.expected { --side: var(--expected); } .actual { --side: var(--actual); }
.word { background: color-mix(in srgb, var(--side) 14%, transparent); } mark { background: color-mix(in srgb, var(--side) 42%, transparent); color: inherit; font-weight: bold; }
.beside { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); gap: .5rem; } .beside pre { margin: 0; overflow-wrap: anywhere; }
.suspects { margin: .2rem 0; padding-left: 1.6rem; } .suspects li { margin: .3rem 0; } .suspects pre { white-space: pre-wrap; }
.next { margin: .7rem 0; }

.strip { display: grid; grid-template-columns: fit-content(40%) minmax(0, 1fr); gap: 3px .7rem; align-items: center; margin: .5rem 0; }
.cells { display: flex; gap: 1px; height: 12px; } .cells i { border-radius: 2px; } td .cells { height: 4px; max-width: 10rem; }
i.agrees { background: #2da44e; } i.tolerated { background: #54aeff; } i.known { background: #d4a72c; } i.unchecked { background: var(--line); }
i.differs { background: repeating-linear-gradient(135deg, #e5534b 0 4px, #b62324 4px 6px); }
.legend i { display: inline-block; width: 12px; height: 12px; margin: 0 .3rem 0 .8rem; border-radius: 2px; }

.map td, .map th { border: 0; padding: 0 .25rem; white-space: pre; text-align: center; vertical-align: middle; } .map th { color: var(--quiet); }
.map .moved { outline: 2px solid var(--fail); outline-offset: -1px; } .map del, .map ins { display: block; text-decoration: none; font-weight: bold; } .map del { color: var(--expected); } .map ins { color: var(--actual); }

.plot { display: grid; grid-template-columns: 6.5rem minmax(0, 1fr); } .axis { display: flex; justify-content: space-between; margin-left: 6.5rem; font-size: 12px; } .scale { white-space: nowrap; z-index: 1; display: flex; flex-direction: column; justify-content: space-between; font-size: 12px; }
.plot svg { width: 100%; height: 8rem; overflow: visible; border-left: 1px solid var(--line); border-bottom: 1px solid var(--line); } .spread svg, .gap svg { height: 3rem; }
.plot path { fill: none; stroke: var(--side, var(--fail)); stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; vector-effect: non-scaling-stroke; }
.plot .expected { stroke-width: 4; } .plot .first { stroke-width: 1; stroke-dasharray: 4 3; } .plot .cursor { stroke: var(--quiet); stroke-width: 1; }
.key { margin-left: .7rem; white-space: nowrap; } .key::before { content: ""; display: inline-block; width: 1rem; margin: 0 .3rem .25rem 0; border-top: 3px solid var(--side); } .key.first::before { border-top: 2px dashed var(--fail); }
.drift input { display: block; width: calc(100% - 6.5rem + 16px); margin: .4rem -8px .2rem calc(6.5rem - 8px); } .drift output { display: block; min-height: 1.4em; }

.turn { margin: .4rem 0; } .turn.differing { border-left: 3px solid var(--fail); padding-left: .6rem; }
.sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); gap: 0 .8rem; font: 13px ui-monospace, monospace; } .sides > div { min-width: 0; } .turn pre { white-space: pre-wrap; }

.pictures { margin: .7rem 0; } .pictures label { margin-right: .7rem; white-space: nowrap; }
.frames { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(16rem, 100%), 24rem)); gap: 0 1rem; } .frames.large { grid-template-columns: 1fr; }
.frames img { display: block; width: 100%; background: #fff; border: 1px solid var(--line); box-sizing: border-box; image-rendering: pixelated; } .with-script .frames img { cursor: zoom-in; } .with-script .large img { cursor: zoom-out; }
.pictures:has(:checked:not([value=side])) figure { grid-area: 1 / 1; }
.pictures:has([value=expected]:checked) figure:last-child, .pictures:has([value=actual]:checked) figure:first-child, .pictures:has([value=overlay]:checked) figcaption { visibility: hidden; }
.pictures:has([value=overlay]:checked) figure:last-child img { opacity: .5; }
`;
