"""Keep each stage's `deps` in dvc.yaml equal to what it imports, which DVC does not follow."""

from pathlib import Path

import grimp
from ruamel.yaml import YAML

_CODE = ("stages/", "pipeline/")
# What a module reads from beside itself.
_DATA = {
    "cookref.text.lexicon": "text/lexicon/*.toml",
    "cookref.export.markup": "export/templates/*",
    "cookref.speech.network": "speech/*.safetensors",
    "cookref.export.wording": "export/wording/*.toml",
    "cookref.corpus.model_labelled": "corpus/model_labelled/*.jsonl",
}


def code_of(stage: str, graph: grimp.ImportGraph) -> list[str]:
    modules = {f"stages.{stage}", *graph.find_upstream_modules(f"stages.{stage}")}
    modules |= {module.rsplit(".", depth)[0] for module in modules for depth in (1, 2)}
    # All that the package itself imports at once; the rest of what it offers loads only on use.
    modules |= {"cookref.video", "cookref.recipe.records"}
    files = [
        file
        for module in modules & set(_DATA)
        for file in Path("pipeline/cookref").glob(_DATA[module])
    ]
    for module in modules:
        path = Path("pipeline" if module.startswith("cookref") else "", *module.split("."))
        files.append(path / "__init__.py" if path.is_dir() else path.with_suffix(".py"))
    return sorted(file.as_posix() for file in files)


def main() -> None:
    graph = grimp.build_graph(
        "stages", "cookref", exclude_type_checking_imports=True, cache_dir=None
    )
    yaml = YAML()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 100
    pipeline = yaml.load(Path("dvc.yaml"))
    for name, stage in pipeline["stages"].items():
        stage["deps"] = [dep for dep in stage["deps"] if not dep.startswith(_CODE)] + code_of(
            name, graph
        )
    yaml.dump(pipeline, Path("dvc.yaml"))


if __name__ == "__main__":
    main()
