"""What each kind of record can prove. Whatever shows a fact also names its layer."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Layer:
    name: str
    proves: str
    does_not_prove: str


LAYERS = {
    "stream": Layer(
        "Public SSE",
        "what the visitor received",
        "ranked passages, prompts, rejected drafts or the Critic’s JSON",
    ),
    "log": Layer(
        "Chat log", "which stages ran or repeated, their timing and scores", "the engine’s full state"
    ),
    "cache": Layer(
        "Cache hit",
        "that the visitor got an older stored answer, and from which run",
        "anything about today’s retriever",
    ),
    "checkpoint": Layer(
        "Checkpoint", "which earlier context was an input", "that the question alone reproduces the answer"
    ),
    "shadow": Layer("Shadow pair", "that two configurations differed on one question", "that one is better"),
    "recording": Layer(
        "Recording", "every input and model reply of one run", "what a live model would say now"
    ),
    "evaluation": Layer(
        "Evaluation", "a difference on a fixed dataset, with its interval", "anything outside that dataset"
    ),
}
