version: 1
input: [cells.csv]
publish: maps
output: map.csv
report: report.json
warm-start: latest
expire-after: 30d
time-zone: Europe/Paris
perplexity: [3, 5]
late-exaggeration: 1.5
iterations: 300
header: "yes"
quiet: true
