// A report, from the JSON that pdf.py gives. Its strings are only ever shown, never evaluated.
#let report = json(bytes(sys.inputs.report))
#let line-width = report.lengths.line * 1pt
#let gap = report.lengths.gap * 1pt
#let (ink, muted, blue) = (rgb("1b1b1b"), rgb("404040"), rgb("14507d"))
#let sans = text.with(font: ("DejaVu Sans", "Libertinus Serif"))
#let small = sans.with(size: 7.6pt)

// A word that is too long for its line may break anywhere. Empty boxes add nothing to copied text.
#let breaking(word, width) = {
  if measure(word).width > width { word.clusters().join(box()) } else { word }
}
#let wrapped(words, width) = context {
  words.split(" ").map(word => breaking(word, width)).join(" ")
}
#show regex("\S{20,}"): word => context {
  if measure(word).width > line-width - 30pt { word.text.clusters().join(box()) } else { word }
}

// What is short stays on one page. What is long must break, or its end would be lost.
#let together(body) = context {
  let long = measure(body, width: line-width).height > 260pt
  block(breakable: long, width: 100%, spacing: 13pt, body)
}

#let page-number = context {
  let numbers = (page: counter(page).get().first(), pages: counter(page).final().first())
  for (place, part) in report.page_label.enumerate() {
    if calc.odd(place) { str(numbers.at(part)) } else { part }
  }
}

#set document(title: report.title, date: datetime(..report.date))
#set page(
  paper: "a4",
  margin: report.lengths.margin * 1pt,
  header: align(center, sans(size: 8.5pt, weight: "bold", fill: rgb("a4260c"), report.stamp)),
  footer: align(center, small(fill: muted, page-number)),
)
#set text(
  font: ("Libertinus Serif", "DejaVu Serif", "DejaVu Sans"),
  fallback: false,
  size: 11pt,
  fill: ink,
  lang: report.language,
  region: report.region,
  ligatures: false,
  hyphenate: false,
)
#set par(leading: 0.6em, spacing: 10pt)
#set list(indent: 8pt, spacing: 8pt)
#show title: it => block(below: 12pt, sans(size: 15pt, weight: "bold", it.body))
#show heading.where(level: 1): it => block(
  width: 100%, above: 18pt, below: 9pt, inset: (bottom: 4pt), stroke: (bottom: 1.2pt + blue),
  sticky: true, sans(size: 11.5pt, weight: "bold", fill: blue, it.body),
)
#show heading.where(level: 2): it => block(
  above: 16pt, below: 8pt, sticky: true, sans(size: 9.5pt, weight: "bold", it.body),
)
#show raw: set text(font: ("DejaVu Sans Mono", "DejaVu Sans"), size: 7.2pt)
#show figure.where(kind: table): set block(breakable: true)
#show figure.where(kind: table): it => align(left, {
  block(sticky: true, below: 4pt, it.caption)
  it.body
})
#show figure.caption: it => align(left, block(width: 100%, small(fill: muted, {
  if it.kind == image { strong[#report.figure_label #context it.counter.display("1"). ] }
  it.body
})))

#let letterhead(name: "", address: (), logo: none) = {
  let logo-width = if logo == none { 0pt } else { logo.width * 1pt }
  let width = line-width - logo-width - 10pt
  let lines = (strong(wrapped(name, width)), ..address.map(line => wrapped(line, width)))
  let parts = (small(lines.join(linebreak())),)
  if logo != none { parts.insert(0, image(bytes(logo.png), width: logo-width, alt: logo.alt)) }
  block(below: 16pt, grid(columns: parts.len(), gutter: 10pt, align: horizon, ..parts))
}

#let text-table(given) = {
  let widths = given.widths.map(width => width * 1pt)
  let heading-cell((words, width)) = table.cell(
    align: bottom, stroke: (bottom: 0.6pt + ink), strong(wrapped(words, width - gap)),
  )
  let body-cell(((indent, words), width)) = table.cell(
    inset: (left: indent * 1pt),
    breakable: words.len() * 1pt > 4 * width,
    wrapped(words, width - gap - indent * 1pt),
  )
  let header = given.header.zip(widths).map(heading-cell)
  let body = small(table(
    columns: widths,
    align: left + top,
    inset: (left: 0pt, right: gap, y: 3.6pt),
    stroke: (x, y) => (bottom: 0.5pt + rgb("d5d5d5")),
    ..if header != () { (table.header(..header),) },
    ..given.rows.map(row => row.zip(widths).map(body-cell)).flatten(),
  ))
  together(if given.caption == "" { body } else {
    figure(body, kind: table, numbering: none, caption: given.caption)
  })
}

#let signatures(given) = {
  let line(label) = grid.cell(
    stroke: (top: 0.6pt + ink), inset: (top: 4pt), text(fill: muted, label),
  )
  together(for (role, name) in given.people {
    block(above: 16pt, breakable: false, small(grid(
      columns: (2fr, 1fr),
      column-gutter: 20pt,
      row-gutter: 28pt,
      grid.cell(colspan: 2)[#strong(role) #name],
      ..given.labels.map(line),
    )))
  })
}

#let forms = (
  str: given => par(given.text),
  Lead: given => together(pad(left: 1.5pt, block(
    width: 100%, inset: (x: 9pt, y: 7pt), fill: rgb("f1f5f9"), stroke: (left: 3pt + blue),
    par(text(size: 11.6pt, given.text)),
  ))),
  Heading: given => heading(level: 2, given.text),
  Bullets: given => list(..given.items),
  TextTable: text-table,
  Figure: given => figure(
    image(bytes(given.svg), format: "svg", width: given.width * 1pt, alt: given.alt),
    caption: given.caption,
  ),
  Verbatim: given => together(block(
    width: 100%, inset: 7pt, fill: rgb("f6f6f4"), raw(given.text, block: true),
  )),
  Signatures: signatures,
)

#if report.letterhead != none { letterhead(..report.letterhead) }
#title(report.title)
#for section in report.sections {
  if section.new_page { pagebreak(weak: true) }
  if section.heading != "" { heading(level: 1, section.heading) }
  for given in section.blocks { forms.at(given.kind)(given) }
}
