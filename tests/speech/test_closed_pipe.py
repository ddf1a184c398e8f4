import subprocess

from tests.support import SAMPLE, environment


def test_the_command_ends_when_its_messages_are_no_longer_read():
    command = ["cookref", "resolve", SAMPLE / "narrated" / "sauce.mp4"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=environment(), **pipes) as process:
        assert b"the words are from" in process.stdout.readline()
        process.stdout.close()
        try:
            assert process.wait(180) != 0
        finally:
            process.kill()
