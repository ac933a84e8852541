"""A made-up corpus in LARC's layout, with twelve tasks of three kinds."""

TASKS = [f"{number:08x}" for number in range(10, 22)]
VERBS = ["flip", "fill", "crop"]


def write_larc(folder):
    tables = {
        "summary/task.csv": ["task_id,task_name"],
        "summary/description.csv": [
            "description_id,description_input,description_output_grid_size,description_output,"
            "num_actions,num_actions"
        ],
        "summary/build.csv": ["build_id,is_success"],
        "summary/join.csv": ["task_id,description_id,build_id"],
        "annotated_phrases.csv": ["task_name\tphrase\ttag_flip\ttag_fill\ttag_crop"],
    }
    tasks, descriptions, builds, joins, phrases = tables.values()
    for n, task in enumerate(TASKS):
        tasks.append(f"{n},{task}.json")
        descriptions.append(
            f'd{n},"In the input, you should see...a grid",The output grid size...same,'
            f'"To make the output, you have to...{VERBS[n % 3]} it{" it" * (n % 4)}",3,3'
        )
        builds += [f"b{n},True", f"c{n},{n % 5 > 1}"]
        joins += [f"{n},d{n},b{n}", f"{n},d{n},c{n}", f"{n},d{n},"]
        tags = [str(int(n % 3 == kind)) if task != TASKS[-1] else "" for kind in range(3)]
        phrases.append("\t".join([f"{task}.json", "first, look", *tags]))
    (folder / "summary").mkdir(parents=True)
    for name, lines in tables.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    return folder
