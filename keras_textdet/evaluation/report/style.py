"""The page's style sheet. The colours of boxes stay apart under colour blindness."""

STYLE = """
:root { color-scheme: light dark; --faint: #8884; --muted: #777; --accent: #2f7ed8 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1200px; margin: 2em auto; padding: 0 1em }
h1, p, figcaption { overflow-wrap: anywhere }
h1 { font-size: 1.6em; margin-bottom: 0 }
h2 { font-size: 1.2em; margin: 1.8em 0 .4em }
dl { display: flex; flex-wrap: wrap; gap: .5em 3em }
dt { color: var(--muted) }
dd { margin: 0; font-size: 2em; font-weight: 600 }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .1em .6em; text-align: right; white-space: nowrap }
tr { border-bottom: 1px solid var(--faint) }
td.wide { width: 100%; text-align: left }
.columns { display: grid; gap: 1.5em;
  grid-template-columns: repeat(auto-fill, minmax(min(26em, 100%), 1fr)) }
.columns > svg { max-height: 28em }
.bar { background: var(--faint) }
.bar div { height: .8em; background: var(--accent) }
text { fill: currentColor; font-size: 12px; text-anchor: middle }
.grid { stroke: var(--faint) }
.curve { fill: none; stroke: var(--accent); stroke-width: 2 }
.point { fill: var(--accent) }
circle.used { fill: none; stroke: var(--colour); stroke-width: 2 }
circle.best { fill: var(--colour) }
figure { margin: 0 }
figure svg { display: block; width: 100%; max-height: 36em; background: var(--faint) }
polygon { fill: transparent; stroke: var(--colour); stroke-width: 2;
  vector-effect: non-scaling-stroke; filter: drop-shadow(0 0 1px #000) }
polygon.ignored { stroke-width: 1; stroke-dasharray: 3 }
polygon.right { stroke-width: 1 }
.key { white-space: nowrap }
.key::before { content: ""; display: inline-block; width: .8em; height: .8em; margin: 0 .3em 0 .4em;
  background: var(--colour) }
.used { --colour: currentColor }
.best { --colour: #e8710a }
.miss { --colour: #ffd400 }
.alarm { --colour: #ff2d78 }
.right { --colour: #22d3ee }
.ignored { --colour: #bbb }
"""
