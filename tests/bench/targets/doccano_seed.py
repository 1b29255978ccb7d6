"""Runs in doccano's Django shell: two annotation projects with texts, labels, comments and members."""

import os

from config.celery import app
from django.contrib.auth.models import User
from django.core.management import call_command
from examples.models import Comment, Example
from label_types.models import CategoryType, RelationType, SpanType
from labels.models import Category, Span
from projects.models import Member, SequenceLabelingProject, Tag, TextClassificationProject
from roles.models import Role

# The job queue makes its tables on first use, and would not notice that a reset had taken them away.
with app.connection() as broker:
    broker.default_channel.queue_declare("celery")

call_command("create_roles")
admin = User.objects.get()
annotator = User.objects.create_user("alice", password=os.environ["BENCH_PASSWORD"])
User.objects.create_user("reviewer")

common = {"created_by": admin, "description": "Field notes", "guideline": "Label what is stated."}
topics = TextClassificationProject.objects.create(
    name="Topics", project_type="DocumentClassification", **common
)
places = SequenceLabelingProject.objects.create(
    name="Places", project_type="SequenceLabeling", use_relation=True, **common
)
categories = [CategoryType.objects.create(project=topics, text=text) for text in ("Water", "Land", "Air")]
spans = [SpanType.objects.create(project=places, text=text) for text in ("River", "Hill", "Town")]
RelationType.objects.create(project=places, text="Near")

for project in (topics, places):
    project.add_admin()
    Member.objects.create(project=project, user=annotator, role=Role.objects.get(name="annotator"))
    Tag.objects.create(project=project, text="survey")
    for n in range(24):
        example = Example.objects.create(project=project, text=f"Rivers rose in week {n}.")
        if n % 4 == 0:
            Comment.objects.create(example=example, user=admin, text=f"Check week {n}.")
        if project is topics:
            Category.objects.create(example=example, user=admin, label=categories[n % 3])
        else:
            Span.objects.create(example=example, user=admin, label=spans[n % 3], start_offset=0, end_offset=6)
