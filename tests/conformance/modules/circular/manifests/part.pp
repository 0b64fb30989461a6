define circular::part {}
