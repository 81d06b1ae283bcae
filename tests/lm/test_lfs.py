"""A clone made without Git LFS holds pointers in place of weights and tokenizers."""

import shutil

import pytest

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'5e' * 32}\nsize 4096\n"
SCORE = ("score", "--limit", 1, "--checkpoint")


@pytest.fixture
def clone(tiny_checkpoint, tmp_path):
    return shutil.copytree(tiny_checkpoint, tmp_path / "clone")


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_pointer_in_a_model_s_folder_is_named(run, clone, file):
    (clone / file).write_text(POINTER)
    assert f"{file}: this is a Git LFS pointer" in run(*SCORE, clone, status=2).stderr


@pytest.mark.parametrize("file", ["ckpt.pt", "model.gguf", "meta.pkl", "tokenizer.model"])
def test_a_pointer_that_is_named_itself_is_refused(run, clone, tmp_path, file):
    (path := tmp_path / file).write_text(POINTER)
    named = [path] if file.startswith(("ckpt", "model")) else [clone, "--tokenizer", path]
    assert f"{file}: this is a Git LFS pointer" in run(*SCORE, *named, status=2).stderr


def test_pointers_that_are_not_read_do_no_harm(run, clone):
    for file in ("pytorch_model.bin", "optimizer.pt", "training_args.bin", "tokenizer.model"):
        (clone / file).write_text(POINTER)
    assert "Signature" in run(*SCORE, clone).stdout
