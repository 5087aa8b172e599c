"""Makes a project's folder or writes a file, and prints the result as JSON. A refusal is a sentence and exit code 1."""

import base64, hashlib, json, os, stat, subprocess, sys, tempfile


def create_project(path, git):
    if os.path.lexists(path):
        sys.exit("That path already exists. Nothing was changed.")
    os.makedirs(path)
    if git == "true" and subprocess.call(["git", "init", "-q", path]):
        sys.exit("The folder was made, but git init failed.")
    return {"created": path, "git": git == "true"}


def write_file(path, expected, create_only, content):
    data = base64.b64decode(content)

    def check_replaceable():
        found = os.lstat(path)
        if not stat.S_ISREG(found.st_mode):
            refuse("That path is a symbolic link, or not a regular file.")
        if create_only == "true" or not expected:
            refuse("The file exists. Replacing it needs create_only false and its expected_sha256.")
        with open(path, "rb") as file:
            before = file.read()
        if hashlib.sha256(before).hexdigest() != expected:
            refuse("The file does not match expected_sha256. Read it again.")
        if data.count(b"[REDACTED") > before.count(b"[REDACTED"):
            refuse(
                "The content has a redaction marker that the file lacks, and would overwrite the secret behind it."
                " Edit the file with run_command."
            )
        return found

    old = check_replaceable() if os.path.lexists(path) else None
    if expected and not old:
        refuse("expected_sha256 was given, but there is no such file.")
    folder = os.path.dirname(path) or "."
    if not os.path.isdir(folder):
        refuse("The folder for the file does not exist.")
    descriptor, draft = tempfile.mkstemp(dir=folder, prefix=".hallvi-")
    try:
        with os.fdopen(descriptor, "wb") as new:
            new.write(data)
            new.flush()
            if old:
                copy_owner_and_mode(old, descriptor)
            os.fsync(descriptor)
        if old:
            check_replaceable()
            os.replace(draft, path)
        else:
            # Linked into place, it appears whole and never over a file that someone else has just made.
            os.link(draft, path)
    finally:
        if os.path.lexists(draft):
            os.unlink(draft)
    return {"path": path, "bytes": len(data), "sha256": hashlib.sha256(data).hexdigest()}


def copy_owner_and_mode(old, descriptor):
    made = os.fstat(descriptor)
    if (made.st_uid, made.st_gid) != (old.st_uid, old.st_gid):
        os.fchown(descriptor, old.st_uid, old.st_gid)
    os.fchmod(descriptor, stat.S_IMODE(old.st_mode))


def refuse(reason):
    sys.exit(reason + " Nothing was written.")


try:
    action = {"create-project": create_project, "write-file": write_file}[sys.argv[1]]
    print(json.dumps(action(*sys.argv[2:])))
except OSError as error:
    sys.exit(str(error))
