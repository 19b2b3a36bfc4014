"""What `why` adds to counterflow. It has no route of its own: /explain and `score --explain` carry it."""

from fastapi import APIRouter

from app.service.capability import Capability
from app.why.usual_case import UsualCase

capability = Capability(APIRouter(), parts=[UsualCase], fitter="app.why.fit:WhyFitter")
