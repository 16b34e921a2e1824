"""The fields that we read in the replies of Moodle's web services."""

from msgspec import Struct


class Warning_(Struct):
    warningcode: str = ""
    message: str = ""


class MoodleConfig(Struct):
    plugin: str
    subtype: str
    name: str
    value: str | None = None


class MoodleAssignment(Struct):
    id: int
    cmid: int
    course: int
    name: str
    grade: float
    duedate: int
    teamsubmission: int
    blindmarking: int
    revealidentities: int
    markingworkflow: int
    configs: list[MoodleConfig]
    gradepenalty: int = 0
    """From Moodle 5.0."""
    attemptreopenmethod: str = "none"
    maxattempts: int = 1
    """-1 for no limit."""

    def reopening(self, number: int) -> str | None:
        """When saving a grade on this attempt opens the next: `automatic`, `untilpass` or never."""
        has_more = self.maxattempts == -1 or number < self.maxattempts - 1
        method = self.attemptreopenmethod
        return method if has_more and method in ("automatic", "untilpass") else None

    @property
    def blind(self) -> bool:
        return bool(self.blindmarking and not self.revealidentities)

    def gives(self, feedback: str) -> bool:
        return MoodleConfig(feedback, "assignfeedback", "enabled", "1") in self.configs


class Course(Struct):
    assignments: list[MoodleAssignment]


class Courses(Struct):
    courses: list[Course]


class MoodleArea(Struct):
    activemethod: str | None = None


class Areas(Struct):
    areas: list[MoodleArea]


class Participant(Struct):
    id: int
    fullname: str
    submitted: bool
    groupid: int = 0


class Dates(Struct):
    duedate: int = 0


class MoodleFile(Struct):
    filename: str
    filepath: str
    filesize: int
    fileurl: str
    timemodified: int


class FileArea(Struct):
    files: list[MoodleFile] = []


class EditorField(Struct):
    text: str | None = None


class Plugin(Struct):
    type: str
    fileareas: list[FileArea] = []
    editorfields: list[EditorField] = []

    @property
    def files(self) -> list[MoodleFile]:
        return [file for area in self.fileareas for file in area.files]

    @property
    def text(self) -> str:
        return "".join(field.text or "" for field in self.editorfields).strip()


class MoodleSubmission(Struct):
    id: int
    userid: int
    groupid: int
    attemptnumber: int
    timemodified: int
    status: str
    plugins: list[Plugin] = []


class MoodleGrade(Struct):
    userid: int
    attemptnumber: int
    timemodified: int
    grader: int | None = None
    grade: str | None = None

    @property
    def points(self) -> float | None:
        return float(self.grade) if self.grade and float(self.grade) >= 0 else None


class Flags(Struct):
    userid: int
    extensionduedate: int


class Rows(Struct):
    submissions: list[MoodleSubmission] = []
    grades: list[MoodleGrade] = []
    userflags: list[Flags] = []


class MoodleListing(Struct):
    assignments: list[Rows]
    warnings: list[Warning_] = []


class LastAttempt(Struct):
    gradingstatus: str
    submission: MoodleSubmission | None = None
    teamsubmission: MoodleSubmission | None = None


class MoodleFeedback(Struct):
    grade: MoodleGrade | None = None
    gradefordisplay: str | None = None
    plugins: list[Plugin] = []


class EarlierAttempt(Struct):
    submission: MoodleSubmission | None = None
    grade: MoodleGrade | None = None
    feedbackplugins: list[Plugin] = []


class MoodleStatus(Struct):
    lastattempt: LastAttempt | None = None
    feedback: MoodleFeedback | None = None
    previousattempts: list[EarlierAttempt] = []

    @property
    def submitted_earlier(self) -> MoodleSubmission | None:
        """The last attempt that was submitted, before the latest one."""
        rows = (attempt.submission for attempt in self.previousattempts)
        submitted = (row for row in rows if row and row.status == "submitted")
        return max(submitted, key=lambda row: row.attemptnumber, default=None)


class Uploaded(Struct):
    itemid: int = 0
    error: str = ""


class MoodleFailure(Struct):
    errorcode: str
    message: str = ""
    error: str = ""
