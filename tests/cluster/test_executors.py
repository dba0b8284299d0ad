import json
import os

import pandas as pd
import pytest

import canon
from canon import parallel


def tasks_done(executor):
    prefixes = executor.client.run_on_scheduler(
        lambda dask_scheduler: {name: dict(p.state_counts) for name, p in dask_scheduler.task_prefixes.items()}
    )
    return {name: counts.get("memory", 0) for name, counts in prefixes.items()}


def assert_same(one, other):
    for name in "table", "mentions", "cells", "options", "trace":
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name))


@pytest.mark.parametrize("settings", [canon.Settings(), canon.Settings(canon.PaperSettings(), sweeps=30)])
def test_chains_give_the_local_result(executor, sports, settings):
    arguments = {"documents": sports.documents, "settings": settings}
    local = canon.infer(sports.mentions, sports.seeds, **arguments)
    assert_same(canon.infer(sports.mentions, sports.seeds, **arguments, executor=executor), local)


def test_a_sheet_gives_the_local_result(executor, sheet):
    local = canon.infer(sheet)
    assert "email" in local.terms
    assert_same(canon.infer(sheet, executor=executor), local)


def test_extraction_gives_the_local_result(executor, politics, monkeypatch):
    monkeypatch.setattr(parallel, "BATCH_CHARACTERS", 3_000)
    found = canon.find_mentions(politics.documents, executor=executor)
    assert len(found) > 100
    pd.testing.assert_frame_equal(found, canon.find_mentions(politics.documents))


def test_an_error_on_a_worker_arrives_as_itself(executor):
    with pytest.raises(canon.InputError, match="no preset"):
        executor.submit(canon.preset, "nothing").result()


def test_experiments_give_the_local_scores(executor, politics):
    plan = canon.Plan(["document", "fingerprint"], runs=2, sweeps=10)
    scores = [
        canon.run_experiment(politics.mentions, politics.seeds, gold=politics.mentions, plan=plan, executor=where)
        for where in (None, executor)
    ]
    assert len(scores[0].scores) == 3
    pd.testing.assert_frame_equal(*(found.scores.drop(columns="seconds") for found in scores))


def test_each_command_takes_a_scheduler(command, cluster, executor, politics, tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "BATCH_CHARACTERS", 20)
    texts = tmp_path / "texts.jsonl"
    lines = ["这位记者采访了两名医生。", "", "该公司的员工在这座城市工作。"]
    texts.write_text("".join(json.dumps({"text": text}) + "\n" for text in lines))
    mentions = politics.folder / "mentions.csv"
    for verb, source, name, inside in [
        ("tag", texts, "tagged.jsonl", ""),
        ("extract", politics.folder / "documents.jsonl", "found.csv", ""),
        ("run", mentions, "run", "mentions.csv"),
    ]:
        before = sum(tasks_done(executor).values())
        here, there = tmp_path / f"here-{name}", tmp_path / f"there-{name}"
        assert command(verb, source, "--out", here) == 0
        assert command(verb, source, "--out", there, "--scheduler", cluster.address) == 0
        assert (here / inside).read_bytes() == (there / inside).read_bytes()
        assert sum(tasks_done(executor).values()) > before
    before = sum(tasks_done(executor).values())
    assert command("experiment", mentions, "--system=fingerprint", "--scheduler", cluster.address) == 0
    assert sum(tasks_done(executor).values()) > before


def test_a_workspace_runs_on_its_scheduler(cluster, executor, tmp_path):
    project = canon.Workspace(tmp_path).create_sample()
    project.runs.scheduler = cluster.address
    before = tasks_done(executor).get("advance", 0)
    run = project.runs.start(canon.Settings(sweeps=6))
    run.wait()
    assert run.status.state == "finished", run.status.error
    assert tasks_done(executor)["advance"] > before
    port = cluster.address.encode()
    assert not any(port in path.read_bytes() for path in project.folder.rglob("*") if path.is_file())


def test_a_worker_killed_in_mid_run_changes_nothing(cluster, executor, politics):
    settings, victim = canon.Settings(sweeps=60, chains=3), None
    for snapshot in canon.stream(politics.mentions, politics.seeds, settings=settings, executor=executor):
        if snapshot.sweep > 5 and not victim:
            victim = next(iter(executor.client.run(os.getpid).values()))
            cluster.kill(victim)
            assert not snapshot.finished
    assert_same(snapshot.result(), canon.infer(politics.mentions, politics.seeds, settings=settings))


def test_blocks_on_a_cluster_that_loses_a_worker_give_the_local_result(cluster, executor, politics, tmp_path):
    source, killed = tmp_path / "mentions.parquet", []

    def progress(stage, done, total):
        if stage == "Sampling" and done == 1:
            killed.append(next(iter(executor.client.run(os.getpid).values())))
            cluster.kill(killed[0])
            assert total - done > 2

    canon.io.write_table(politics.mentions, source)
    canon.infer_in_blocks(source, tmp_path / "local", block_size=50)
    canon.infer_in_blocks(source, tmp_path / "remote", block_size=50, executor=executor, progress=progress)
    assert len(killed) == 1
    for name in "table.csv", "mentions.csv", "cells.csv":
        assert (tmp_path / "local" / name).read_bytes() == (tmp_path / "remote" / name).read_bytes()
