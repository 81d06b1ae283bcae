"""Which shortcuts a model honours, found by trying each against the plain path."""

import random
from dataclasses import replace

from saslm.lm.fast.tree_pass import Shortcuts, score_trees
from saslm.lm.fast.trees import Request, Tree, grow_trees
from saslm.lm.hub import is_out_of_memory
from saslm.lm.model import LanguageModel

TOLERANCE_NATS = {"float32": 5e-4, "float64": 5e-4, "float16": 0.2, "bfloat16": 1.0}

# A tree's mask replaces the model's own, so it is right only while these limits do not bite.
_SPAN_SETTINGS = (
    *("sliding_window", "sliding_window_size", "window_size"),
    *("attention_chunk_size", "attention_window_size", "keep_window_size", "index_topk"),
)


def find_shortcuts(model: LanguageModel) -> Shortcuts:
    if "shortcuts" not in model.memo:
        model.memo["shortcuts"] = _probe(model)
    shortcuts: Shortcuts = model.memo["shortcuts"]
    return shortcuts


def agrees(model: LanguageModel, tree: Tree, shortcuts: Shortcuts, expected: dict[Request, float]) -> bool:
    found = _attempt(model, tree, shortcuts)
    tolerance = TOLERANCE_NATS.get(model.dtype, 1.0)
    return bool(found) and all(
        abs(found[request] - value) <= tolerance for request, value in expected.items()
    )


def plain_scores(model: LanguageModel, requests: list[Request]) -> dict[Request, float]:
    scores = score_trees(model, grow_trees(requests, 0), Shortcuts())
    return {request: value for tree in scores for request, value in tree.items()}


def _probe(model: LanguageModel) -> Shortcuts:
    if not model.is_transformers:
        return Shortcuts(reason="the model's own class takes no attention mask or positions")
    draw = random.Random(0)
    size = min(model.tokenizer.size or 1000, model.vocab_size, 1000)
    context, *branches = (tuple(draw.randrange(size) for _ in range(length)) for length in (8, 3, 3))
    requests = [Request(context[: max(1, model.window - 4)], branch) for branch in branches]
    if model.window < 5:
        return Shortcuts(reason="the model's window is too short to share")
    expected = plain_scores(model, requests)
    (tree,) = grow_trees(requests, model.window)
    bare = Shortcuts(head=True, bare_head=_head_is_bare(model))
    config = model.module.config.get_text_config()
    spans = [
        span for name in _SPAN_SETTINGS if isinstance(span := getattr(config, name, None), int) and span > 0
    ]
    # Only a tree's depth must fit the window, so a context that fills it still leaves room to fork.
    fast = replace(bare, tree_tokens=min([2 * model.window, *spans]))
    if fast.tree_tokens < len(tree):
        reason = "the model attends only within a short sliding window"
    elif agrees(model, tree, fast, expected) and _keeps_branches_apart(model, tree, fast):
        return fast
    else:
        reason = "the model does not honour a tree-shaped attention mask and positions"
    (chain,) = grow_trees(requests[:1], 0)
    if agrees(model, chain, bare, {requests[0]: expected[requests[0]]}):
        return replace(bare, reason=reason)
    return Shortcuts(reason=reason)


def _head_is_bare(model: LanguageModel) -> bool:
    """Whether large logits planted in the head's output come out of the model unchanged."""
    import torch

    from saslm.lm.forward import all_logits

    head = model.module.get_output_embeddings()
    if head is None:
        return False
    with head.register_forward_hook(lambda _, __, output: torch.full_like(output, 64.0)):
        logits = all_logits(model, torch.zeros(1, 1, dtype=torch.long))
    return bool((logits == 64).all()) and logits.shape[-1] == getattr(head, "out_features", None)


def _keeps_branches_apart(model: LanguageModel, tree: Tree, shortcuts: Shortcuts) -> bool:
    """Whether a branch ignores its sibling and positions are heeded, which rounding cannot hide."""
    last = list(tree.paths)[-1]
    others = range(tree.trunk, tree.paths[last][1])
    tokens = [token ^ 1 if node in others else token for node, token in enumerate(tree.tokens)]
    variants = (
        tree,
        replace(tree, tokens=[min(token, model.vocab_size - 1) for token in tokens]),
        replace(tree, positions=[position // 2 for position in tree.positions]),
    )
    same, sibling_changed, moved = (_attempt(model, variant, shortcuts).get(last) for variant in variants)
    if same is None or sibling_changed is None or moved is None:
        return False
    return abs(same - sibling_changed) < 1e-5 and moved != same


def _attempt(model: LanguageModel, tree: Tree, shortcuts: Shortcuts) -> dict[Request, float]:
    try:
        return score_trees(model, [tree], shortcuts)[0]
    except Exception as error:  # A model may object to a mask that it does not expect in any way at all.
        if is_out_of_memory(error):
            raise
        return {}
