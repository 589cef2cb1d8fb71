-- The health of KServe's InferenceService, InferenceGraph and LLMInferenceService. Argo CD's own check
-- calls a stopped InferenceService Suspended, which holds back later waves and PostSync hooks for good.
-- Lua's string library is off in a check like this one.

local STOP = "serving.kserve.io/stop"

-- KServe also sets Ready to False while pods are on their way, so only these reasons mean a failure.
local FAILURES = {
  -- From Knative
  RevisionFailed = true,
  RevisionMissing = true,
  -- From a Deployment
  ProgressDeadlineExceeded = true,
  FailedCreate = true,
  -- From KServe
  BlockedByFailedLoad = true,
  InvalidSpec = true,
  -- From an LLMInferenceService whose configs are missing or don't fit together
  ConfigNotFound = true,
  CombineBaseError = true,
  InvalidRenderedConfig = true,
  KVTransferSlotConflict = true,
  LoRAMountPathCollision = true,
}

local annotations = obj.metadata.annotations or {}
local status = obj.status or {}
local model = status.modelStatus or {}
local conditions = status.conditions or {}

local function findCondition(matches)
  for _, condition in ipairs(conditions) do
    if matches(condition) then
      return condition
    end
  end
end

local function conditionOf(type)
  return findCondition(function(condition)
    return condition.type == type
  end) or {}
end

local function explain(cause, fallback)
  if cause.reason and cause.message then
    return cause.reason .. ": " .. cause.message
  end
  return cause.reason or cause.message or fallback
end

-- KServe reads "true" in any letter case.
local function isTrue(text)
  for _, first in ipairs({ "tr", "tR", "Tr", "TR" }) do
    for _, last in ipairs({ "ue", "uE", "Ue", "UE" }) do
      if text == first .. last then
        return true
      end
    end
  end
  return false
end

local ready = conditionOf("Ready")

local hasStopped = conditionOf("Stopped").status == "True"
-- An LLMInferenceService has no such condition, only the reason.
if obj.kind == "LLMInferenceService" then
  hasStopped = findCondition(function(condition)
    return condition.reason == "Stopped"
  end)
end

local wantsStop = isTrue(annotations[STOP])
-- A running model has no record, so one without KServe's stop has "wake: anyone".
local wakesForAnyone = not wantsStop and annotations["kpark.dev/restore"] ~= nil

local function whyStopIsIgnored()
  local mode = status.deploymentMode
  if mode == "ModelMesh" then
    return "under ModelMesh"
  end
  local updatesAreDisabled = annotations["serving.kserve.io/disable-auto-update"] == "true"
  if obj.kind == "InferenceService" and updatesAreDisabled and ready.status == "True" then
    return "while disable-auto-update is set"
  end
  if wakesForAnyone then
    return (mode == "Standard" or mode == "RawDeployment") and "under wake: anyone, in standard mode"
  end
  for _, name in ipairs({ "predictor", "transformer", "explainer" }) do
    local own = (((obj.spec or {})[name] or {}).annotations or {})[STOP]
    if own and not isTrue(own) then
      return "for its " .. name
    end
  end
  if model.transitionStatus == "InvalidSpec" and not hasStopped then
    return "while its spec is invalid (" .. explain(model.lastFailureInfo or {}, "InvalidSpec") .. ")"
  end
end

local ignored = (wantsStop or wakesForAnyone) and whyStopIsIgnored()
if ignored then
  return { status = "Degraded", message = "KServe ignores the stop " .. ignored }
end
if wantsStop then
  if hasStopped then
    return { status = "Healthy", message = "Stopped" }
  end
  return { status = "Progressing", message = "Stopping: Waiting for KServe to stop it" }
end

-- The other kinds report the generation of a child, which says nothing of their own.
if obj.kind == "LLMInferenceService" and status.observedGeneration ~= obj.metadata.generation then
  return { status = "Progressing", message = "Waiting for KServe to see the latest change" }
end

if FAILURES[model.transitionStatus] then
  return { status = "Degraded", message = explain(model.lastFailureInfo or {}, model.transitionStatus) }
end
local failed = findCondition(function(condition)
  return condition.status == "False" and FAILURES[condition.reason]
end)
if failed then
  return { status = "Degraded", message = explain(failed) }
end

-- That reason stays through a start, until the model is ready.
if ready.reason == "Stopped" then
  return { status = "Progressing", message = hasStopped and "Waiting for KServe to start it" or "Waiting for it to be ready" }
end
if ready.status ~= "True" then
  return { status = "Progressing", message = explain(ready, "Waiting for it to be ready") }
end

-- Ready stays True while the previous release serves. A Deployment has no ready Revision, though KServe
-- up to 0.14 gave it a created one, which an upgrade keeps.
for name, component in pairs(status.components or {}) do
  if component.latestReadyRevision and component.latestCreatedRevision ~= component.latestReadyRevision then
    return { status = "Progressing", message = "Waiting for the newest Revision of the " .. name }
  end
end
-- A Deployment gives another reason once its rollout is over.
local rolling = findCondition(function(condition)
  return condition.reason == "MinimumReplicasAvailable"
end)
if obj.kind == "InferenceService" and rolling then
  return { status = "Progressing", message = "Waiting for the rollout to finish" }
end

-- Such a model loads each time that it wakes.
if wakesForAnyone then
  return { status = "Healthy", message = "Stopped, and a request wakes it" }
end
-- Not transitionStatus, which is also InProgress for a model that has scaled to zero.
if (model.states or {}).targetModelState == "Loading" then
  return { status = "Progressing", message = "Waiting for the model to load" }
end

return { status = "Healthy", message = "Running" }
