// Tiny builders of the objects that Knative would make for one app.

const SERVING = 'serving.knative.dev';

export const STOPPED = {
  'flyte.org/app-stopped': 'true',
  'networking.knative.dev/visibility': 'cluster-local',
};
export const NO_GC = { [`${SERVING}/no-gc`]: 'true' };
export const HPA = { 'autoscaling.knative.dev/class': 'hpa.autoscaling.knative.dev' };

export const ZEROS = {
  'autoscaling.knative.dev/min-scale': '0',
  'autoscaling.knative.dev/initial-scale': '0',
};
export const SEAL = {
  'autoscaling.knative.dev/class': 'kpa.autoscaling.knative.dev',
  'autoscaling.knative.dev/metric': 'rps',
  'autoscaling.knative.dev/target': 'Inf',
};
export const NOT_READY = { conditions: [{ type: 'Ready', status: 'Unknown' }] };

/** The template annotations that each way of stopping leaves. */
export const STOPPED_BY = {
  kpark: { ...ZEROS, 'kpark.dev/restore': '{"v":1}' },
  helm: { ...ZEROS, 'kpark.dev/stopped-with': 'shop' },
  flyte: ZEROS,
};

/** The template annotations of an app that `wake: anyone` took two warm pods from. */
export const OPEN_STOP = {
  'autoscaling.knative.dev/min-scale': '0',
  'kpark.dev/restore': '{"v":2,"was":{"anyone.min-scale":"2"}}',
};

export const WARM_STOP = {
  'autoscaling.knative.dev/min-scale': '2',
  'kpark.dev/restore': '{"v":2,"was":{"anyone.min-scale":"5","anyone.new-min-scale":"2"}}',
};

export const running = (image) => ({ containers: [{ image }] });
export const keep = (count) => ({ 'kpark.dev/keep-revisions': String(count) });
export const latest = (revisionName, percent = 100) => ({ latestRevision: true, revisionName, percent });
export const pin = (revisionName, percent = 100, tag = undefined) => ({
  latestRevision: false,
  revisionName,
  percent,
  tag,
});

/** The template metadata of an app whose stop overwrote `was`. */
export const restoring = (was) => ({ annotations: { 'kpark.dev/restore': JSON.stringify({ v: 1, was }) } });

/** The `managedFields` of a Revision whose `no-gc` these managers set. */
export const noGcBy = (...managers) => ({
  annotations: NO_GC,
  managedFields: managers.map((manager) => ({
    manager,
    fieldsV1: { 'f:metadata': { 'f:annotations': { [`f:${SERVING}/no-gc`]: {} } } },
  })),
});

export function builders({ name = 'web', namespace = 'default', uid = `uid-${name}` } = {}) {
  /** A settled Service, whose latest Revision is `NAME-NEWEST`. */
  function service(newest, { labels = {}, metadata = {}, template = {}, spec = {}, status = {} } = {}) {
    const revision = `${name}-${newest}`;
    const isLocal = labels['networking.knative.dev/visibility'] === 'cluster-local';
    return {
      apiVersion: `${SERVING}/v1`,
      kind: 'Service',
      metadata: { name, namespace, uid, generation: 1, labels, ...metadata },
      spec: { template: { metadata: template }, traffic: [{ latestRevision: true, percent: 100 }], ...spec },
      status: {
        observedGeneration: 1,
        conditions: [{ type: 'Ready', status: 'True' }],
        latestCreatedRevisionName: revision,
        latestReadyRevisionName: revision,
        traffic: [latest(revision)],
        url: `http://${name}.${namespace}.${isLocal ? 'svc.cluster.local' : 'example.com'}`,
        ...status,
      },
    };
  }

  function revision(number, { routing = 'reserve', labels = {}, spec = {}, status = {}, ...metadata } = {}) {
    return {
      apiVersion: `${SERVING}/v1`,
      kind: 'Revision',
      metadata: {
        name: `${name}-${number}`,
        namespace,
        uid: `uid-${name}-${number}`,
        labels: {
          [`${SERVING}/service`]: name,
          [`${SERVING}/serviceUID`]: uid,
          [`${SERVING}/routingState`]: routing,
          [`${SERVING}/configurationGeneration`]: String(number),
          ...labels,
        },
        ...metadata,
      },
      spec,
      status: { conditions: [{ type: 'Ready', status: 'True' }], ...status },
    };
  }

  /** A ready pod of the Revision `NAME-NUMBER`, unless `status` says otherwise. */
  function pod(number, { id = 'a', status = undefined, ...metadata } = {}) {
    const labels = { [`${SERVING}/service`]: name, [`${SERVING}/revision`]: `${name}-${number}` };
    return {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: `${name}-${number}-${id}`, namespace, labels, ...metadata },
      spec: { containers: [{ name: 'app', image: 'dev.local/app' }] },
      status: status ?? { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] },
    };
  }

  function mapping(domain, { ref = {}, ...metadata } = {}) {
    return {
      apiVersion: `${SERVING}/v1beta1`,
      kind: 'DomainMapping',
      metadata: { name: domain, namespace, ...metadata },
      spec: { ref: { apiVersion: `${SERVING}/v1`, kind: 'Service', name, ...ref } },
    };
  }

  return { service, revision, pod, mapping };
}

const KSERVE = 'serving.kserve.io';
export const KSERVE_VERSIONS = {
  InferenceService: 'v1beta1',
  InferenceGraph: 'v1alpha1',
  LLMInferenceService: 'v1alpha2',
};

/** Builders of what KServe would make for one resource. */
export function modelBuilders(kind, { name = 'llama', namespace = 'default' } = {}) {
  const isLlm = kind === 'LLMInferenceService';
  const down = { type: 'Ready', status: 'False', reason: 'Stopped' };
  const conditionsWhen = {
    ready: [{ type: 'Ready', status: 'True' }],
    loading: [{ type: 'Ready', status: 'False', reason: 'MinimumReplicasUnavailable' }],
    dismantled: isLlm ? [down] : [down, { type: 'Stopped', status: 'True' }],
  };

  /** `stop` is the annotation's value, and `stage` how far KServe has come. */
  function model(stage, { stop = undefined, annotations = {}, labels = {}, status = {} } = {}) {
    return {
      apiVersion: `${KSERVE}/${KSERVE_VERSIONS[kind]}`,
      kind,
      metadata: { name, namespace, labels, annotations: { [`${KSERVE}/stop`]: stop, ...annotations } },
      status: { conditions: conditionsWhen[stage], ...status },
    };
  }

  function pod(options = {}) {
    const labels = isLlm
      ? { 'app.kubernetes.io/name': name, 'app.kubernetes.io/part-of': 'llminferenceservice' }
      : { [`${KSERVE}/${kind.toLowerCase()}`]: name };
    return builders({ name: `${name}-${kind.toLowerCase()}`, namespace }).pod(1, { labels, ...options });
  }

  const owning = {
    ownerReferences: [{ apiVersion: model('ready').apiVersion, kind, name, uid: 'owner', controller: true }],
  };
  return { model, pod, owning };
}
