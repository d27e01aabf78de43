# A scripted stand-in for the person who checks printer.txt, the fourth file.
all/i3/review:
  value: {vendor: Example Print Shop, number: P-2291, date: 2026-11-17, net: 120, tax: 24, total: 144, doubt: ""}
  note: The printed total is wrong, and the shop has confirmed 144.00.
