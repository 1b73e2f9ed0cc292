from compare.api.blocks import Image
from compare.api.rules import MOST_IMAGE_BYTES, MOST_PIXELS
from compare.mechanics.common.mechanic import Group, call_mechanic
from compare.mechanics.common.tool_calls import unanswered
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


def reads_a_picture(transcript: Transcript, call: ToolCall) -> bool:
    if call.result and call.result.images:
        return True
    path = transcript.workspace.path_of(call) if call.name == "read_file" else None
    entry = transcript.workspace.at(call.turn).get(path or "", {})
    return "base64" in entry and Image("image", None, "", entry["base64"]).picture is not None


@call_mechanic(Group.TOOLS, 10, "A tool returns a large picture", reads_a_picture, precedence=4)
def image_result(transcript: Transcript, call: ToolCall) -> Judgement:
    """It must reach the model as an image that the API accepts."""
    what = f"{call.name} returned a picture"
    if not call.result or not call.result.images:
        return NoVerdict("Its own tool gave no picture for the file, so there was none to pass on.")
    if not call.was_answered:
        return unanswered(transcript, call, what)
    sent = call.result.images[0].picture
    if sent and not is_large(transcript, call):
        return NoVerdict(f"{what}, but a small one.")
    size = f" at {sent.width}x{sent.height}" if sent else ""
    return handled(f"{what}; the API took it{size}.", call.turn, call.result_request)


def is_large(transcript: Transcript, call: ToolCall) -> bool:
    """Too large for the API as it is in the workspace."""
    entry = transcript.workspace.at(call.turn).get(transcript.workspace.path_of(call) or "", {})
    picture = Image("image", None, "", entry.get("base64", "")).picture
    is_too_wide = picture is not None and max(picture.width, picture.height) > MOST_PIXELS
    return is_too_wide or len(entry.get("base64", "")) > MOST_IMAGE_BYTES
