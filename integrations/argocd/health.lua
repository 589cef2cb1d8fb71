-- The health of a Knative Service. Argo CD's own check ignores observedGeneration, so right after a
-- sync it passes on the previous Revision's Ready and starts PostSync hooks too early.

local status = obj.status or {}
local labels = obj.metadata.labels or {}
local stopped = labels["flyte.org/app-stopped"] == "true"

-- "wake: anyone" sets no label. It lowers the template's min-scale, beside a mark of kpark's.
local function describeServing()
  local annotations = (((obj.spec or {}).template or {}).metadata or {}).annotations or {}
  local minScale = annotations["autoscaling.knative.dev/min-scale"] or annotations["autoscaling.knative.dev/minScale"]
  local record = annotations["kpark.dev/restore"]
  if minScale == "0" and (record or annotations["kpark.dev/stopped-with"]) then
    return "No warm pods: a request wakes it"
  end
  -- A running app's "scale" has a record of version 1. Argo CD loads no string library, so "<" tests the prefix.
  if minScale and record and '{"v":2' < record and record < '{"v":3' then
    return "Stopped, with " .. minScale .. (minScale == "1" and " warm pod" or " warm pods")
  end
  return "Running"
end

local function findReady()
  for _, condition in ipairs(status.conditions or {}) do
    if condition.type == "Ready" then
      return condition
    end
  end
  return {}
end

local function explain(condition, fallback)
  if condition.reason and condition.message then
    return condition.reason .. ": " .. condition.message
  end
  return condition.reason or condition.message or fallback
end

local function progressing(message)
  return { status = "Progressing", message = (stopped and "Stopping: " or "") .. message }
end

if status.observedGeneration == nil or status.observedGeneration ~= obj.metadata.generation then
  return progressing("Waiting for Knative to see the latest change")
end

local ready = findReady()
if ready.status == "False" then
  return { status = "Degraded", message = explain(ready, "The Service is not ready") }
end
if ready.status ~= "True" then
  return progressing(explain(ready, "Waiting for the Service to be ready"))
end
if status.latestCreatedRevisionName ~= status.latestReadyRevisionName then
  return progressing("Waiting for Revision " .. tostring(status.latestCreatedRevisionName))
end

-- Not Suspended, which would hold back PostSync hooks and later waves for as long as the app is stopped.
return { status = "Healthy", message = stopped and "Stopped" or describeServing() }
