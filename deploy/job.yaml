# yaml-language-server: $schema=../schemas/job.schema.json
version: 1
input: /examples/pbmc700.csv
publish: s3://sneq/maps
output: map.csv
plot: map.html
report: report.json
warm-start: latest
