"""Very small training runs, saved as a Trainer or nanoGPT saves them."""

import pickle

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

WINDOW = 64


def trained(ids, vocabulary, saves, *, width=48, batch=12):
    """A one-layer GPT-2 at each of the steps in `saves`."""
    torch.manual_seed(0)
    config = transformers.GPT2Config(
        vocab_size=vocabulary,
        n_positions=WINDOW,
        n_embd=width,
        n_layer=1,
        n_head=2,
        activation_function="gelu",
        bos_token_id=None,
        eos_token_id=None,
        **dict.fromkeys(("resid_pdrop", "embd_pdrop", "attn_pdrop"), 0.0),
    )
    module, rows = transformers.GPT2LMHeadModel(config), torch.tensor(ids).unfold(0, WINDOW, 1)
    optimizer = torch.optim.AdamW(module.parameters(), lr=6e-3)
    for step in range(max(saves) + 1):
        if step in saves:
            yield step, module
        taken = rows[torch.randint(len(rows), (batch,))]
        optimizer.zero_grad()
        module(taken, labels=taken).loss.backward()
        optimizer.step()


def bpe_run(folder, lines, saves, vocabulary=400, **options):
    """checkpoint-N folders, with a byte-level BPE that is learnt from the lines."""
    bare = Tokenizer(models.BPE())
    bare.pre_tokenizer, bare.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    bare.train_from_iterator(
        lines,
        trainers.BpeTrainer(
            vocab_size=vocabulary, special_tokens=["<s>"], initial_alphabet=alphabet, show_progress=False
        ),
    )
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=bare, bos_token="<s>", eos_token="<s>")
    ids = tokenizer.encode("".join(f"<s>{line}" for line in lines))
    for step, module in trained(ids, len(tokenizer), saves, **options):
        module.save_pretrained(folder / f"checkpoint-{step}")
        tokenizer.save_pretrained(folder / f"checkpoint-{step}")
    return folder


def nanogpt_run(folder, lines, saves, **options):
    """ckpt_N.pt files of a character-level model, with their meta.pkl."""
    text = "\n".join(lines)
    stoi = {letter: index for index, letter in enumerate(sorted(set(text)))}
    folder.mkdir(parents=True, exist_ok=True)
    meta = {"vocab_size": len(stoi), "stoi": stoi, "itos": dict(enumerate(stoi))}
    (folder / "meta.pkl").write_bytes(pickle.dumps(meta))
    for step, module in trained([stoi[letter] for letter in text], len(stoi), saves, **options):
        weights = {
            name: value.t() if name.endswith(("c_attn.weight", "c_proj.weight", "c_fc.weight")) else value
            for name, value in module.state_dict().items()
        }
        sizes = {"n_layer": 1, "n_head": 2, "n_embd": module.config.n_embd, "block_size": WINDOW}
        saved = {"model": weights, "model_args": sizes | {"vocab_size": len(stoi), "bias": True}}
        torch.save(saved | {"iter_num": step}, folder / f"ckpt_{step}.pt")
    return folder
