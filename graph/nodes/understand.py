"""Turn the message into commands."""

from dataclasses import asdict

from graph.memory import Memory
from graph.state import Decision, State, Update
from graph.turn import Run
from graph.understanding import buttons, chat_model

PREPARED = "a program's own request"


def understand(state: State, run: Run) -> Update:
    context, message, memory = run.context, state.message, Memory.model_validate(state.memory)
    update: Update = {"decision": Decision(memory)}
    if state.commands:
        return update | {"detail": {"parts": [{"text": message, "read_as": PREPARED}]}}
    read, exchanges = buttons.interpret(message, memory, context.language), []
    if not read and context.interpreter == "model":
        read, exchange = chat_model.interpret(message, memory, context.local.domain, context.model)
        exchanges.append(asdict(exchange))
    read = read or context.local.interpret(message, memory)
    commands = [command.model_dump(exclude_defaults=True) | {"do": command.do} for command in read.commands]
    return update | {
        "commands": read.commands,
        "detail": {"parts": read.account, "commands": commands, "model": exchanges},
    }
