"""Runs SQL on a local Spark cluster: one JSON request and one reply to a line."""

import datetime
import decimal
import json
import os
import sys
import time

replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # Spark prints to standard output.

from pyspark.sql import SparkSession

root = SparkSession.builder.getOrCreate()
context = root.sparkContext
context.setLogLevel("OFF")
jvm, scala_context = context._jvm, context._jsc.sc()
sessions = {}


def items(sequence):
    return [sequence.apply(i) for i in range(sequence.size())]


def cell(value):
    """Returns a value as text, after a letter for its kind."""
    if value is None:
        return None
    if isinstance(value, bool):
        return "b" + str(value)
    if isinstance(value, float):
        return "f" + repr(value)
    if isinstance(value, (int, decimal.Decimal)):
        return "n" + format(decimal.Decimal(value), "f")
    if isinstance(value, datetime.datetime) and value.microsecond:
        return "s" + value.isoformat().rstrip("0")
    return "s" + (value.isoformat() if isinstance(value, datetime.date) else str(value))


def broadcast_bytes(exchange):
    """Returns the size of the compressed pieces that each executor fetches."""
    number = exchange.relationFuture().get().id()
    blocks = jvm.org.apache.spark.SparkEnv.get().blockManager()
    total = 0
    for piece in range(sys.maxsize):
        status = blocks.getStatus(jvm.org.apache.spark.storage.BroadcastBlockId(number, f"piece{piece}"))
        if status.isEmpty():
            return total
        total += status.get().memSize() + status.get().diskSize()


def walk(node, found, seen):
    """Adds the exchanges and joins of an executed plan to found."""
    name = node.getClass().getSimpleName()
    below = items(node.children()) + items(node.subqueries())
    if name == "AdaptiveSparkPlanExec":
        below = [node.executedPlan()]
    elif name.endswith("QueryStageExec"):
        below = [node.plan()]
    elif name == "ReusedExchangeExec":
        below = [node.child()]
        if node.child().getClass().getSimpleName() == "ShuffleExchangeExec":
            # Only the reuse has the keys under this reader's names.
            found["shuffles"].append(node.outputPartitioning().toString())
            below = items(node.child().children())
    elif name == "InMemoryTableScanExec":
        table = node.relation().cacheBuilder().cachedName()
        below = [] if table in seen else [node.relation().cachedPlan()]
        seen.add(table)
    elif name == "ShuffleExchangeExec":
        found["shuffles"].append(node.outputPartitioning().toString())
    elif name == "BroadcastExchangeExec":
        found["broadcasts"] += 1
        if node.id() not in seen and node.completionFuture().isCompleted():
            seen.add(node.id())
            found["broadcast_bytes"] += broadcast_bytes(node)
    elif name.endswith("JoinExec") or name == "CartesianProductExec":
        found["joins"].append(name.removesuffix("Exec"))
    for child in below:
        walk(child, found, seen)


def stages(group):
    scala_context.listenerBus().waitUntilEmpty()
    tracker = context.statusTracker()
    ids = {stage for job in tracker.getJobIdsForGroup(group) for stage in tracker.getJobInfo(job).stageIds}
    return [scala_context.statusStore().lastStageAttempt(stage) for stage in ids]


def run(request, group):
    if request["session"] not in sessions:
        sessions[request["session"]] = root.newSession()
    session = sessions[request["session"]]
    context.setJobGroup(group, group)
    start = time.monotonic()
    for statement in request["statements"]:
        frame = session.sql(statement)
    rows = frame.collect()
    reply = {"wall_ns": int(1e9 * (time.monotonic() - start)), "columns": frame.columns, "rows": [[cell(v) for v in row] for row in rows]}
    reply.update(shuffles=[], joins=[], broadcasts=0, broadcast_bytes=0)
    plan = frame._jdf.queryExecution().executedPlan()
    walk(plan, reply, set())
    ran = stages(group)
    reply.update(plan=plan.toString(), shuffle_bytes=sum(s.shuffleWriteBytes() for s in ran))
    reply.update(cpu_ns=sum(s.executorCpuTime() + s.executorDeserializeCpuTime() for s in ran))
    return reply


for number, line in enumerate(sys.stdin):
    try:
        answer = run(json.loads(line), str(number))
    except Exception as failure:
        answer = {"error": str(failure).partition("JVM stacktrace")[0][:2000]}
    print(json.dumps(answer), file=replies, flush=True)
root.stop()
