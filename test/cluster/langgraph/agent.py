"""The benchmark's task on LangGraph: a model node and a tool node, with a checkpoint committed after each.

Usage: agent.py DATABASE_URL MODEL_URL usual|delta

Each line of input is "PROCESSES PROMPT,PROMPT,...", and is answered by a line once those tasks are done.
Tasks that run side by side have a process each, so that none waits for the interpreter's lock.
"""

import os
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache
from multiprocessing import get_context
from multiprocessing.synchronize import Barrier
from typing import Annotated, Any, TypedDict

from langchain_core.messages import AnyMessage, HumanMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from psycopg import Connection
from psycopg.rows import dict_row
from pydantic import SecretStr

DATABASE_URL, MODEL_URL, VARIANT = sys.argv[1:]
MOST_PROCESSES = 4


@tool
def bash(command: str) -> str:
    """Run a command."""
    return subprocess.run(["bash", "-c", command], check=True, capture_output=True, text=True).stdout


def append(messages: list[AnyMessage], writes: Sequence[list[AnyMessage]]) -> list[AnyMessage]:
    return messages + [message for write in writes for message in write]


class DeltaState(TypedDict):
    """Stores what each step adds, where MessagesState stores the whole conversation each time."""

    messages: Annotated[list[AnyMessage], DeltaChannel(append)]


def saver() -> PostgresSaver:
    return PostgresSaver(Connection.connect(DATABASE_URL, autocommit=True, prepare_threshold=0, row_factory=dict_row))


@cache
def graph() -> Any:
    os.chdir(tempfile.mkdtemp(dir="."))
    model = ChatOpenAI(model="scripted", base_url=MODEL_URL, api_key=SecretStr("test-key")).bind_tools([bash])
    plan: Any = StateGraph(DeltaState if VARIANT == "delta" else MessagesState)
    plan.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    plan.add_node("tools", ToolNode([bash]))
    plan.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    return plan.compile(checkpointer=saver())


def run(prompt: str) -> None:
    config = {"configurable": {"thread_id": str(uuid.uuid4())}, "recursion_limit": 100_000}
    end = graph().invoke({"messages": [HumanMessage(prompt)]}, config, durability="sync")
    if end["messages"][-1].content != "done":
        raise RuntimeError(f"{prompt} has not ended")


def warm_up(all_warm: Barrier) -> None:
    run("2 steps to warm up")
    all_warm.wait()


def main() -> None:
    saver().setup()
    fork = get_context("fork")
    with ProcessPoolExecutor(MOST_PROCESSES, fork, warm_up, (fork.Barrier(MOST_PROCESSES),)) as pool:
        pool.submit(int).result()  # which starts them all, before there are threads
        for line in sys.stdin:
            processes, prompts = line.strip().split(" ", 1)
            with ThreadPoolExecutor(int(processes)) as clients:
                list(clients.map(lambda prompt: pool.submit(run, prompt).result(), prompts.split(",")))
            print("done", flush=True)


if __name__ == "__main__":
    main()
