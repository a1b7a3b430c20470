# A library for `rlyard solve hls --library`. docs/schedule.md lists the keys.
multiplier: {labels: [mul, div], delay: 3, area: 8, pipelined: true}
port: {labels: [load, store], delay: 2, area: 4}
adder: {labels: [add, sub]}
