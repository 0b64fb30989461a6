yaml::numbers: [0o17, 017, 019, 0x_1f, 0b11, 1_000, "1,000", +1, 1., .5, 1e3, 1.0e3, 1.0e+3, "12:30", 1.2.3, -0]
yaml::words:
  - 1,000
  - 12:30
  - 1:02:03.5
  - y
  - oN
  - NULL
  - nUll
  - Off
  - "\x41\u00e9\N\e"
  - 'it''s'
  - a #comment
  - a#b
  - =
yaml::tagged: [!!str 1, !!float 1, !!int "2", ! 3, !unknown 4, !!binary YQ==, !!null x]
yaml::blocks:
  - |+
    kept

  - >-
    folded
      indented

    end
  - |2
      deeper
  - plain
    continued
first: &first {a: 1, b: 1}
second: &second {b: 2, c: 2}
yaml::merged:
  - {a: 0, <<: [*first, *second], c: 3}
  - {"<<": *first}
  - {<<: text}
yaml::keys: {1: a, 1.5: b, "on": c}
yaml::repeated: 1
yaml::repeated: 2
