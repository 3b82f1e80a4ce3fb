-- For wrk: prints requests and megabytes a second, or 0 0 if any reply was an error.
function done(summary)
  local seconds = summary.errors.status == 0 and summary.duration / 1e6 or math.huge
  print(string.format("%.0f %.0f", summary.requests / seconds, summary.bytes / seconds / 1e6))
end

-- With "vary", the URL's last number takes 20,000 values in turn, far more than the server remembers.
local requests, sent = {}, 0

function init(arguments)
  for i = 1, arguments[1] == "vary" and 20000 or 1 do
    requests[i] = wrk.format(nil, arguments[1] == "vary" and wrk.path .. "." .. i or wrk.path)
  end
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
