"""Whether the rows are independent, and if not, how to split them.

Each check looks for links that the ties so far leave open. Where the safe split is clear the rows are tied, and where
it rests on what the models are for, the user is asked.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from foldwise.datasets.auditing import order, questions
from foldwise.datasets.auditing.cases import Cases, codes_of, first_of_each, ranks_of, taken
from foldwise.datasets.auditing.copies import are_copies, first_occurrences
from foldwise.datasets.auditing.dependence import Dependence
from foldwise.datasets.auditing.geometry import Points
from foldwise.datasets.auditing.groups import Groups, named_groups, ties_of
from foldwise.datasets.auditing.hidden_ids import Acts, behaviour, gives_away, is_unit, may_name_units
from foldwise.datasets.auditing.identifiers import Role, are_serial_codes
from foldwise.datasets.auditing.interpolation import interpolated_rows
from foldwise.datasets.auditing.name_parts import naming_parts
from foldwise.datasets.auditing.near_copies import near_copies
from foldwise.datasets.auditing.repeats import repeat_codes, repeating_columns
from foldwise.datasets.auditing.screening import Screened, as_cells
from foldwise.datasets.reading.column_names import listing, quoted
from foldwise.datasets.reading.sheet import note, warning
from foldwise.datasets.roles import Roles
from foldwise.datasets.typing.variables import ColumnParser, Variable
from foldwise.errors import counted
from foldwise.records.arrays import Ints
from foldwise.settings.datasets import Finding

MANY_ROWS = 0.05
"""What touches this share of the rows changes the result, and so is a warning."""
MOST_REPEAT_SETS = 3
TOGETHER = "stay on one side of every split, unless `group: none` (--group none)."


@dataclass
class Independence:
    """The rows that the study uses, and what holds them together."""

    cases: Cases
    rows: Ints
    """The place of each case among the rows that were given."""
    group: Variable | None
    groups: Groups
    findings: list[Finding] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)


def audit_rows(
    screened: Screened,
    target: Variable,
    group: Variable | None,
    time: Variable | None,
    roles: Roles,
    parser: ColumnParser,
) -> Independence:
    """Raises `StudyError` with a question where the data leave the split open."""
    audit = _Audit(screened, target, group, time, roles, parser)
    if roles.split_freely:
        audit.tie_copies()
        return audit.concluded()
    audit.choose_group()
    audit.leave_out_interpolated()
    audit.tie_repeated_names()
    audit.ask_about_second_ids()
    audit.tie_copies()
    audit.leave_out_crossing_copies()
    audit.tie_name_parts()
    audit.tie_repeating_columns()
    audit.tie_near_copies()
    audit.ask_about_hidden_ids()
    audit.leave_out_crossing_copies()
    if time is None:
        audit.ask_about_order()
    return audit.concluded()


class _Audit:
    def __init__(
        self,
        screened: Screened,
        target: Variable,
        group: Variable | None,
        time: Variable | None,
        roles: Roles,
        parser: ColumnParser,
    ) -> None:
        self.roles, self.parser, self.file = roles, parser, parser.file
        self.ids, self.time = screened.ids, time
        cases = Cases(screened.features, target, screened.hashes)
        groups = Groups() if group is None else named_groups(group, self.file)
        self.result = Independence(cases, np.arange(len(cases)), group, groups)
        self.by_chance: Finding | None = None
        self.crossing: list[Ints] = []
        """The ties of copies that span too many of the named groups to join them."""

    @property
    def cases(self) -> Cases:
        return self.result.cases

    @property
    def ties(self) -> Ints | None:
        return self.result.groups.codes

    @cached_property
    def points(self) -> Points:
        return Points.of(self.cases)

    def choose_group(self) -> None:
        """Of the repeating IDs, the one whose rows are most alike, or else the coarsest."""
        units = self._ids(Role.UNIT, Role.LIKELY_UNIT)
        if self.result.group or not units:
            return
        shares = {unit: round(gives_away(self.cases, unit, None, len(units)), 1) for unit in units}
        best = min(units, key=lambda unit: (-shares[unit], self.ids[unit] != Role.UNIT, len(np.unique(unit.values))))
        if self._ids(Role.UNIT):
            others = [unit for unit in units if unit is not best]
            raise questions.about_named_id(self.file, best, others, shares[best] > 0)
        self._group_by(best)

    def leave_out_interpolated(self) -> None:
        if not len(made := interpolated_rows(self.cases, self.points)):
            return
        self._tell(
            len(made),
            f"Left out {counted(len(made), 'row')} that lie on the line between two others, as SMOTE makes them. They "
            "would pass on what the test rows hold. To oversample fairly, give a model `balance: smote`. If the rows "
            "are real, say `group: none` (--group none).",
        )
        self._keep_rows(np.setdiff1d(np.arange(len(self.cases)), made))
        if len(interpolated_rows(self.cases, self.points)) > MANY_ROWS * len(self.cases):
            raise questions.about_interpolation(self.file)

    def tie_repeated_names(self) -> None:
        for column in self._ids(Role.ROW, Role.SPARSE):
            # Copies of whole rows are told of as such.
            rows = first_occurrences(self.cases.hashes)
            values = column.values[rows]
            if (np.diff(np.sort(values)) == 0).any():
                self._tie(ties_of(column.values), f"Rows with the same {quoted(column.name)} {TOGETHER}")

    def ask_about_second_ids(self) -> None:
        units = self._ids(Role.UNIT, Role.LIKELY_UNIT)
        for unit in units:
            if self.result.group and gives_away(self.cases, unit, self.ties, len(units)):
                raise questions.about_second_id(self.file, unit, self.result.group.name)

    def tie_copies(self) -> None:
        hashes = self.cases.hashes
        if not (repeats := len(hashes) - len(first_occurrences(hashes))):
            return
        found = f"Found {counted(repeats, 'row')} equal to an earlier row"
        if not are_copies(self.cases.features, hashes):
            self.by_chance = note(f"{found}, as few values allow by chance. Such rows are not taken as copies.")
        elif self.roles.split_freely:
            self._tell(repeats, f"{found}. `group: none` splits copies freely, which may flatter the models.")
        elif not self._tie(codes_of(hashes), f"{found}. Copies {TOGETHER}"):
            self.crossing.append(codes_of(hashes))

    def tie_name_parts(self) -> None:
        for column in self._ids(Role.ROW):
            for codes, example in naming_parts(self.cases, column, lambda: self.ties):
                found = f"{quoted(column.name)} holds an ID, such as {quoted(example)}, whose rows agree on the target"
                if self._lasts_a_moment(ties := ties_of(codes)):
                    self._tie(ties, f"{found}. Those rows {TOGETHER}")

    def tie_repeating_columns(self) -> None:
        besides: set[str] = set()
        for _ in range(MOST_REPEAT_SETS):
            if not (columns := repeating_columns(self.cases, self.ties, besides)):
                return
            names = [column.name for column in columns]
            besides.update(names)
            ties = ties_of(repeat_codes(self.cases, columns))
            if self.roles.keep.intersection(names) or not self._lasts_a_moment(ties):
                continue
            found = f"{listing(sorted(names))} repeat together in rows that agree on the target"
            if not self._tie(ties, f"{found}, as in copies or one patient's visits. Those rows {TOGETHER}"):
                if self.result.group:
                    raise questions.about_repeats(self.file, columns, self.result.group.name)
                self.crossing.append(ties)

    def tie_near_copies(self) -> None:
        if (ties := near_copies(self.cases, self.points, self.ties)) is None or not self._lasts_a_moment(ties):
            return
        rows = self.cases.sharing_values(ties.astype(float))
        found = Dependence(self.cases, rows, ties[rows], self.ties)
        if found.is_shown(1) and not found.are_classes():
            # Clusters may be only the clearest part of what a column tells exactly, and would hide that from its test.
            if self.result.group is None:
                for column in self._doubted():
                    if is_unit(self.cases, column, self.ties, len(self.cases.features)):
                        self._tie(ties_of(column.values), f"Rows with the same {quoted(column.name)} {TOGETHER}")
            sizes = np.bincount(ties)
            clusters = f"{counted(sizes[sizes > 1].sum(), 'row')} in {counted((sizes > 1).sum(), 'tight cluster')}"
            if not self._tie(ties, f"Found {clusters}, as near-copies or repeated measurements are. They {TOGETHER}"):
                self.crossing.append(ties)

    def ask_about_hidden_ids(self) -> None:
        doubted = self._doubted()
        for feature in doubted:
            if not (acts := behaviour(self.cases, feature, self.ties, len(doubted))):
                continue
            if feature.kind == "number" and not feature.is_whole():
                found = f"Rows with the very same {quoted(feature.name)} agree on the target, as one patient's would"
                ties = ties_of(feature.values)
                if not self._lasts_a_moment(ties) or self._tie(ties, f"{found}. They {TOGETHER}"):
                    continue
            if self.result.group:
                raise questions.about_second_id(self.file, feature, self.result.group.name)
            if acts is Acts.AS_ID and self.ties is None and are_serial_codes(feature.levels):
                self._group_by(feature)
                self.result.left_out[feature.name] = Role.LIKELY_UNIT.value
            else:
                raise questions.about_hidden_id(self.file, feature, acts is Acts.AS_ID)
        names = [each.name for each in doubted if may_name_units(self.cases, each, self.ties)]
        if names and not self.result.group:
            advice = "If the models are meant for new values of it, make it the `group`."
            self.result.findings.append(warning(f"Used {listing(names)} as a feature. {advice}"))

    def leave_out_crossing_copies(self) -> None:
        """Of copies that cannot be kept together, keep those that lie in one group."""
        if not self.crossing or self.ties is None:
            return
        shuffled, kept = self.cases.shuffled, np.ones(len(self.cases), bool)
        for ties in self.crossing:
            kept[shuffled] &= self.ties[shuffled] == self.ties[shuffled[first_of_each(ties[shuffled])]]
        lost = int((~kept).sum())
        self._tell(
            lost,
            f"Left out {counted(lost, 'row')} that copy a row of another group, or nearly so. They span too many "
            "groups to be kept together, and a model would know them from its training rows.",
        )
        self._keep_rows(np.flatnonzero(kept))
        self.crossing = []

    def ask_about_order(self) -> None:
        cases, rows = self.cases, self.cases.shuffled
        clocks = [each for each in cases.features if order.is_clock(each, rows)]
        clocks += [each for each in self._ids(Role.ROW) if order.holds_dates(each, rows)]
        if len(cases.features) == 1 and cases.features[0].kind != "date":
            return
        for clock in sorted(clocks, key=lambda clock: clock.kind != "date"):
            if order.target_follows(cases, clock.values, self.ties, len(clocks)):
                if clock.name in self.roles.keep:
                    return
                raise questions.about_order(self.file, clock, is_feature=True)
        for counter in self._ids(Role.ROW):
            if counter.kind == "number" and order.features_follow(cases, counter.values, self.ties):
                raise questions.about_order(self.file, counter, is_feature=False)
        if not self.roles.group and (
            memory := order.features_follow(cases, np.arange(len(cases), dtype=float), self.ties)
        ):
            blocks = order.blocks(cases, memory)
            self._tie(
                blocks,
                "Neighbouring rows of the file are alike in their features and their target, as in a time series or "
                f"one patient's visits. So {blocks.max() + 1} runs of rows each {TOGETHER} A `time` or `group` column "
                "would be better.",
            )

    def concluded(self) -> Independence:
        hashes, ties = self.cases.hashes, self.ties
        if self.by_chance and (ties is None or (ties != ties[first_of_each(hashes)]).any()):
            self.result.findings.append(self.by_chance)
        return self.result

    def _doubted(self) -> list[Variable]:
        answered = self.roles.keep | self.roles.categorical
        return [each for each in self.cases.features if each.name not in answered]

    def _ids(self, *roles: Role) -> list[Variable]:
        return [column for column, role in self.ids.items() if role in roles]

    def _group_by(self, unit: Variable) -> None:
        self.result.group = self.parser.category(unit.name, as_cells(unit))
        self.result.groups = named_groups(self.result.group, self.file)
        message = f"{quoted(unit.name)} looks like an ID that repeats, so its rows stay on one side of every split."
        ways_out = "`keep` (--keep) makes it a feature, and `group: none` splits rows freely."
        self.result.findings.append(warning(f"{message} {ways_out}"))

    def _tie(self, ties: Ints, message: str) -> bool:
        """Keep these rows together too, and say so if that is new. False where no split would be left."""
        if (joined := self.result.groups.joined(ties)) is None:
            return False
        assert joined.codes is not None
        before = len(ties) if self.ties is None else self.ties.max() + 1
        if merged := int(before - joined.codes.max() - 1):
            self.result.groups = joined
            self._tell(merged * len(ties) / before, message)
        return True

    def _tell(self, rows: float, message: str) -> None:
        self.result.findings.append((warning if rows >= MANY_ROWS * len(self.cases) else note)(message))

    def _lasts_a_moment(self, ties: Ints) -> bool:
        """With a `time`, things that last, such as shops, are ones whose future the models are meant to predict."""
        if self.time is None:
            return True
        times, starts = ranks_of(self.time.values), np.ones(ties.max() + 1)
        np.minimum.at(starts, ties, times)
        return bool(np.mean(times - starts[ties] > 0.2) < 0.4 or np.median(np.bincount(ties)[ties]) <= 4)

    def _keep_rows(self, rows: Ints) -> None:
        result = self.result
        result.cases, result.rows, result.groups = self.cases.take(rows), result.rows[rows], result.groups.take(rows)
        result.group = result.group and taken(result.group, rows)
        vars(self).pop("points", None)
        self.time = self.time and taken(self.time, rows)
        self.ids = {taken(column, rows): role for column, role in self.ids.items()}
