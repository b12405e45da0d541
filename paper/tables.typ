// Quarto puts each embedded cell in a block, which would hold a float inside it.
#show block: it => {
  let inside = if type(it.body) == content { it.body.at("children", default: ()) } else { () }
  if inside.any(child => child.func() == figure) { it.body } else { it }
}

// What floats leaves no gap at a page's foot, but may land inside a long table. So only the kinds
// that a page names with `floating.update` do.
#let floating = state("floating", ())
#let floated(it) = place(auto, float: true, clearance: 1.6em, block(width: 100%, breakable: false, it))
#show figure.where(kind: "quarto-float-fig"): it => context {
  if it.kind in floating.get() { floated(it) } else { it }
}

#let rows-in(it) = if type(it) != content { 0 } else if it.func() == table {
  it.children.len() / calc.max(1, it.columns.len())
} else {
  calc.max(0, ..it.at("children", default: (it.at("body", default: none),)).map(rows-in))
}

// A short table stays whole. A long one continues on the next page instead of printing over its foot.
#show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
#show figure.where(kind: "quarto-float-tbl"): it => context {
  show figure.caption: block.with(sticky: true)
  // Measuring lays the table out once more, so its rows decide where they can.
  let least = rows-in(it.body) * 11pt / page.height
  let limit = if it.kind in floating.get() { 0.6 } else { 0.17 }
  let share = if least > limit { least } else {
    measure(block(width: 0.8 * page.width, it.body)).height / page.height
  }
  if it.kind in floating.get() and share < 0.6 {
    floated(it)
  } else {
    block(breakable: share > 0.17, width: 100%, above: 1.4em, below: 1.4em, it)
  }
}
#show figure.caption: set text(size: 9pt)
#show figure.caption: set align(left)
#show figure: set block(above: 1.4em, below: 1.4em)
#set table(inset: (x: 3pt, y: 3pt), stroke: (x, y) => (bottom: if y == 0 { 0.6pt } else { 0.2pt + gray }))
#show table: set text(size: 8pt, hyphenate: false)
#show table: set par(justify: false, leading: 0.45em)
#set table.cell(breakable: false)
#show link: set text(fill: rgb("#0163a0"))

// Repeat a group's heading row where the group crosses a page. Older Typst has no such headers.
#let opens-bold(cell) = (..cell.body.at("children", default: ()), cell.body).first().func() == strong
#let heads(row) = row.len() > 1 and opens-bold(row.at(0)) and (row.at(1).body == [] or opens-bold(row.at(1)))
#let spanning(row) = if row.slice(1).all(cell => cell.body == []) {
  (table.cell(colspan: row.len(), fill: luma(245), row.first().body),)
} else { row }
#show table: it => {
  let rows = it.children.filter(child => child.func() == table.cell).chunks(calc.max(1, it.columns.len()))
  if sys.version < version(0, 14) or not rows.any(heads) { return it }
  table(
    columns: it.columns,
    align: it.align,
    ..it.children.filter(child => child.func() == table.header),
    ..rows.map(row => if heads(row) { table.header(level: 2, ..spanning(row)) } else { row }).flatten(),
  )
}
