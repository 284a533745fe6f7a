# yaml-language-server: $schema=../../schemas/job.schema.json
version: 1
input: s3://sneq/cells/
publish: s3://sneq/maps
output: map.csv
plot: map.png
report: report.json
warm-start: latest
expire-after: 30d
