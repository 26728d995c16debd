"""Help, exit statuses, and where the account is."""

import re
import shlex

from program import USERS, ProgramTest


class UsageTest(ProgramTest):
    def commands(self) -> list[str]:
        return re.findall(r"^  ([a-z]+)  +[A-Z]", self.orrery("--help").stdout, re.MULTILINE)

    def test_every_command_has_help_with_an_example(self) -> None:
        self.assertLessEqual({"create", "import", "query", "explain", "shell", "verify"}, set(self.commands()))
        for command in self.commands():
            with self.subTest(command):
                text = self.orrery(command, "--help").stdout
                self.assertIn(f"Usage: orrery {command}", text)
                self.assertIn(f"orrery {command}", text.partition("For example:")[2])
        self.assertEqual(self.orrery("help", "get").stdout, self.orrery("get", "-h").stdout)

    def test_version(self) -> None:
        self.assertRegex(self.orrery("--version").stdout, r"^orrery \d+\.\d+\.\d+\n$")

    def test_no_command_is_bad_usage(self) -> None:
        self.assertIn("Usage:", self.orrery(status=2).stderr)

    def test_bad_usage_exits_with_2_and_names_the_cause(self) -> None:
        self.create_users()
        for line, cause in {
            "frobnicate": "no command 'frobnicate'",
            "--data x list": "before '--data'",
            "list --colour": "--colour",
            "format SELECT 1": "'1' is one argument too many",
            "show -c shop/users --format table": "takes json",
            "query 'SELECT 1'": "--container or --file is required",
            "query -c shop/users": "SQL is required",
            "query -c users 'SELECT 1'": "DATABASE/NAME",
            "query -c shop/users --file x 'SELECT 1'": "cannot be combined",
            "query -c shop/users --partition-key /a 'SELECT 1'": "cannot be combined",
            "query -c shop/users --format xml 'SELECT 1'": "table, jsonl or json",
            "query -c shop/users --param t=1 'SELECT 1'": "@name=value",
            "query -c shop/users --param @t=1 --param @u=1 --param-json @t=1 'SELECT 1'": "@t is bound twice",
            "query -c shop/users --page-size 0 'SELECT 1'": "from 1 up",
            "query -c shop/users --threads many 'SELECT 1'": "whole number",
            "query -c shop/users --timeout soon 'SELECT 1'": "a time such as",
            "query -c shop/users --timeout inf 'SELECT 1'": "a time such as",
            "query -c shop/users --memory-budget -1MB 'SELECT 1'": "a size such as",
            "query --file - -": "only one argument",
            "explain --partition-key /a --analyze 'SELECT 1'": "needs items",
            "get -c shop/users --key Contoso ann": "JSON array",
            "put -c shop/users --create --replace {}": "cannot be combined",
            "create -c shop/more": "--partition-key or --definition",
            "create -c shop/more --partition-key /a --autoscale": "needs --throughput",
            "create -d more --ttl 5": "cannot be combined",
            "change -c shop/users": "nothing to change",
            "changes -c shop/users --from 2026-02-30": "a time such as",
            "drop": "--container or --database",
        }.items():
            with self.subTest(line):
                self.refused(cause, *shlex.split(line), status=2)

    def test_what_does_not_exist_is_refused_and_not_created(self) -> None:
        self.refused("orrery-data", "export", *USERS)
        self.assertEqual(list(self.folder.iterdir()), [])
        self.create_users()
        self.refused("nowhere", "export", "-c", "nowhere/users")
        self.refused("nothing", "export", "-c", "shop/nothing")

    def test_the_flag_outranks_the_environment(self) -> None:
        self.environment["ORRERY_DATA"] = "from-environment"
        self.orrery("create", "-d", "one")
        self.orrery("create", "-d", "two", "--data", "from-flag")
        self.assertEqual(self.rows("list", "--data", "from-environment"), [{"database": "one"}])
        self.assertEqual(self.rows("list", "--data", "from-flag"), [{"database": "two"}])

    def test_messages_cannot_act_on_a_terminal(self) -> None:
        self.assertIn("'\\u001b[2J'", self.orrery("\x1b[2J", status=2).stderr)
