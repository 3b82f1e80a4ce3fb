-- For wrk: prints requests and megabytes a second, or 0 0 if any reply was an error.
function done(summary)
  local seconds = summary.errors.status == 0 and summary.duration / 1e6 or math.huge
  print(string.format("%.0f %.0f", summary.requests / seconds, summary.bytes / seconds / 1e6))
end
