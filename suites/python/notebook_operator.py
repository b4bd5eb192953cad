#!/usr/bin/env python3
"""A small operator that uses only Python's standard library, and knows nothing of seatrial.

For each Notebook it keeps a ConfigMap, then a StatefulSet, and then writes the status. It reads only
the in-cluster config and has no metrics. PAUSE_MS is how long it waits between the first two writes.
"""

import hashlib
import http.client
import json
import logging
import os
import ssl
import threading
import time

ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount"
GROUP_VERSION = "notes.example.com/v1"
PAUSE = int(os.environ.get("PAUSE_MS", "0")) / 1000
LABEL = "notes.example.com/notebook"

log = logging.getLogger("notebooks")


def read_account(name):
    with open(f"{ACCOUNT}/{name}", encoding="utf-8") as file:
        return file.read().strip()


NAMESPACE = read_account("namespace")
NOTEBOOKS = f"/apis/{GROUP_VERSION}/namespaces/{NAMESPACE}/notebooks"
CONFIGMAPS = f"/api/v1/namespaces/{NAMESPACE}/configmaps"
STATEFULSETS = f"/apis/apps/v1/namespaces/{NAMESPACE}/statefulsets"
TLS = ssl.create_default_context(cafile=f"{ACCOUNT}/ca.crt")


class APIError(Exception):
    """The API server has refused a request."""


def connect():
    return http.client.HTTPSConnection(
        os.environ["KUBERNETES_SERVICE_HOST"], int(os.environ["KUBERNETES_SERVICE_PORT"]), context=TLS)


def send(connection, method, path, body=None):
    headers = {"Authorization": "Bearer " + read_account("token"), "Content-Type": "application/json"}
    connection.request(method, path, body and json.dumps(body).encode(), headers)
    return connection.getresponse()


def call(method, path, body=None):
    """Returns the answer to one request, or None if a GET finds nothing."""
    connection = connect()
    try:
        response = send(connection, method, path, body)
        text = response.read()
    finally:
        connection.close()
    if response.status == 404 and method == "GET":
        return None
    if response.status >= 300:
        raise APIError(f"{method} {path}: {response.status} {text.decode().strip()}")
    return json.loads(text)


class Queue:
    """The names of the Notebooks that need a reconcile, each at most once."""

    def __init__(self):
        self.names = {}
        self.changed = threading.Condition()

    def add(self, name):
        with self.changed:
            self.names[name] = None
            self.changed.notify()

    def take(self):
        with self.changed:
            self.changed.wait_for(lambda: self.names)
            name = next(iter(self.names))
            del self.names[name]
            return name


def follow(path, queue):
    """Lists a kind and then watches it, for ever. All that a Notebook owns has the Notebook's name."""
    known = set()
    while True:
        connection = connect()
        try:
            listed = call("GET", path)
            present = {item["metadata"]["name"] for item in listed["items"]}
            for name in sorted(known | present):  # What has gone since the last watch needs a reconcile too.
                queue.add(name)
            known = present
            response = send(connection, "GET", f"{path}?watch=true&resourceVersion={listed['metadata']['resourceVersion']}")
            if response.status != 200:
                raise APIError(response.read().decode().strip())
            for line in response:
                event = json.loads(line)
                if event["type"] == "ERROR":
                    raise APIError(event["object"]["message"])
                name = event["object"]["metadata"]["name"]
                (known.discard if event["type"] == "DELETED" else known.add)(name)
                queue.add(name)
        except Exception as error:  # Whatever broke the watch, a new list makes up for it.
            log.warning("cannot watch %s: %s", path, error)
            time.sleep(0.1)
        finally:
            connection.close()


def own(path, notebook, blank, shape):
    """Creates or updates an object that a Notebook controls. Returns it, and whether it was written."""
    name = notebook["metadata"]["name"]
    live = call("GET", f"{path}/{name}")
    wanted = json.loads(json.dumps(live)) if live else {**blank, "metadata": {"name": name}}
    wanted["metadata"]["ownerReferences"] = [{
        "apiVersion": GROUP_VERSION, "kind": "Notebook", "name": name,
        "uid": notebook["metadata"]["uid"], "controller": True,
    }]
    shape(wanted)
    if wanted == live:
        return live, False
    log.info("writing %s %s", blank["kind"], name)
    return (call("PUT", f"{path}/{name}", wanted) if live else call("POST", path, wanted)), True


def reconcile(name):
    notebook = call("GET", f"{NOTEBOOKS}/{name}")
    if notebook is None or "deletionTimestamp" in notebook["metadata"]:
        return
    spec, labels = notebook["spec"], {LABEL: name}

    _, written = own(CONFIGMAPS, notebook, {"apiVersion": "v1", "kind": "ConfigMap"},
                     lambda config: config.update(data={"text": spec["text"]}))
    if written:
        time.sleep(PAUSE)

    def shape_servers(servers):
        servers["spec"]["replicas"] = spec["replicas"]
        template = servers["spec"]["template"]
        template["metadata"]["annotations"] = {"notes.example.com/text": hashlib.sha256(spec["text"].encode()).hexdigest()[:8]}
        template["spec"]["containers"][0]["image"] = spec["image"]

    servers, _ = own(STATEFULSETS, notebook, {"apiVersion": "apps/v1", "kind": "StatefulSet", "spec": {
        "serviceName": name, "podManagementPolicy": "Parallel", "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {
            "containers": [{"name": "server", "envFrom": [{"configMapRef": {"name": name}}]}]}},
    }}, shape_servers)

    seen = servers.get("status", {})
    current = seen.get("observedGeneration") == servers["metadata"]["generation"]
    status = {
        "observedGeneration": notebook["metadata"]["generation"],
        "phase": "Serving" if current and seen.get("readyReplicas", 0) == seen.get("updatedReplicas", 0) == spec["replicas"] else "Starting",
    }
    if notebook.get("status") != status:
        call("PUT", f"{NOTEBOOKS}/{name}/status", {**notebook, "status": status})


def main():
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(message)s")
    queue, failures = Queue(), {}
    for path in (NOTEBOOKS, CONFIGMAPS, STATEFULSETS):
        threading.Thread(target=follow, args=(path, queue), daemon=True).start()
    while True:
        name = queue.take()
        try:
            reconcile(name)
            failures.pop(name, None)
        except Exception as error:  # One Notebook's trouble must not stop the others.
            log.error("cannot reconcile %s: %s", name, error)
            failures[name] = min(failures.get(name, 0) + 1, 12)
            retry = threading.Timer(0.005 * 2 ** failures[name], queue.add, [name])
            retry.daemon = True
            retry.start()


if __name__ == "__main__":
    main()
