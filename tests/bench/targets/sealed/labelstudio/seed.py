"""Runs in Label Studio's Django shell: two projects with tasks, annotations, predictions, tabs and a hook."""

import os

from data_manager.models import View
from organizations.functions import create_organization
from projects.models import Project
from session_policy.models import SessionTimeoutPolicy
from tasks.models import Annotation, Prediction, Task
from users.models import User
from webhooks.models import Webhook

CHOICES = """<View><Text name="text" value="$text"/><Choices name="label" toName="text">
<Choice value="Water"/><Choice value="Land"/></Choices></View>"""
SPANS = """<View><Labels name="label" toName="text"><Label value="River"/><Label value="Hill"/></Labels>
<Text name="text" value="$text"/></View>"""
PROJECTS = (
    ("Topics", CHOICES, "choices", {"choices": ["Water"]}),
    ("Places", SPANS, "labels", {"start": 0, "end": 6, "text": "Rivers", "labels": ["River"]}),
)

admin, alice = (
    User.objects.create_user(f"{name}@example.com", os.environ["BENCH_PASSWORD"], username=name)
    for name in ("admin", "alice")
)
organization = create_organization("Survey", admin, legacy_api_tokens_enabled=True)
organization.add_user(alice)
User.objects.update(active_organization=organization)
SessionTimeoutPolicy.objects.create(organization=organization)  # or the first request would

for title, config, kind, value in PROJECTS:
    project = Project.objects.create(
        title=title,
        description="Field notes",
        label_config=config,
        organization=organization,
        created_by=admin,
        is_published=True,
    )
    result = [{"id": "first", "from_name": "label", "to_name": "text", "type": kind, "value": value}]
    for n in range(1, 37):
        task = Task.objects.create(project=project, data={"text": f"Rivers rose in week {n}."}, inner_id=n)
        if n % 2:
            author = admin if n % 4 == 1 else alice
            Annotation.objects.create(task=task, project=project, completed_by=author, result=result)
        if n % 3 == 0:
            Prediction.objects.create(task=task, project=project, result=result, model_version="first")
    for order, name in enumerate(("Default", "Review")):
        data = {"title": name, "type": "list", "target": "tasks"}
        View.objects.create(project=project, user=admin, order=order, data=data, ordering=[])
    # Inactive, so that the server calls nobody.
    Webhook.objects.create(
        organization=organization, project=project, url="http://hooks.example.com/survey", is_active=False
    )
