from compare.api.blocks import Image
from compare.api.rules import MOST_IMAGE_BYTES, MOST_PIXELS
from compare.mechanics.common.mechanic import Group, mechanic
from compare.mechanics.common.tool_calls import unanswered
from compare.mechanics.common.verdicts import Judgement, NoVerdict, handled
from compare.transcript import Transcript
from compare.transcript.calls import ToolCall


def picture_read(transcript: Transcript, call: ToolCall) -> Image:
    """The file that the call reads, as it is in the workspace. It may be no picture at all."""
    path = transcript.workspace.path_of(call) if call.name == "read_file" else None
    entry = transcript.workspace.at(call.turn).get(path or "", {})
    return Image("image", None, "", entry.get("base64", ""))


def reads_a_picture(transcript: Transcript, call: ToolCall) -> bool:
    file = picture_read(transcript, call)
    return bool((call.result and call.result.images) or (file.data and file.picture))


@mechanic(Group.TOOLS, 10, "A tool returns a large picture", owns=reads_a_picture, precedence=4)
def image_result(transcript: Transcript, call: ToolCall) -> Judgement:
    """It must reach the model as an image that the API accepts."""
    what, file = f"{call.name} returned a picture", picture_read(transcript, call)
    if not call.result or not call.result.images:
        return NoVerdict("Its own tool gave no picture for the file, so there was none to pass on.")
    if not call.was_answered:
        return unanswered(transcript, call, what)
    sent = call.result.images[0].picture
    is_too_wide = file.picture and max(file.picture.width, file.picture.height) > MOST_PIXELS
    if sent and not is_too_wide and len(file.data) <= MOST_IMAGE_BYTES:
        return NoVerdict(f"{what}, but a small one.")
    size = f" at {sent.width}x{sent.height}" if sent else ""
    return handled(f"{what}; the API took it{size}.", call.turn, call.result_request)
